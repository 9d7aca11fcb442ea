import type { Handler, Invoke } from '../../shared/lambda/handler.js';
import type { Host } from '../../shared/lambda/host.js';
import { certifiedPaths, fitsTokenDoor, methodOf, tokenPath } from '../../shared/lambda/routes.js';
import type { RouteMatch } from './event.js';

export type Router = (method: string, url: string) => (RouteMatch & { invoke: Invoke }) | undefined;

/** The routes of both HTTP APIs, on one port. */
export function router(handlers: Handler[], host: Host): Router {
  const routes = new Map<string, Invoke>();
  for (const handler of handlers) {
    const { declaration } = handler.webhook;
    const paths = [
      ...certifiedPaths(declaration),
      ...(fitsTokenDoor(declaration) ? [tokenPath(declaration.path)] : []),
    ];
    const invoke = handler.on(host);
    for (const path of paths) routes.set(`${methodOf(declaration)} ${path}`, invoke);
  }

  return (method, url) => {
    const query = url.indexOf('?');
    const rawPath = query < 0 ? url : url.slice(0, query);
    const [, token, behindToken] = /^\/t\/([^/]+)(.*)/.exec(rawPath) ?? [];
    // karmada-webhook's probe ends in a slash, which a route on AWS cannot.
    const path = rawPath === '/readyz/' ? '/readyz' : behindToken === undefined ? rawPath : tokenPath(behindToken);
    const routeKey = `${method} ${path}`;
    const invoke = routes.get(routeKey);
    return invoke && { invoke, routeKey, rawPath, rawQueryString: query < 0 ? '' : url.slice(query + 1), token };
  };
}
