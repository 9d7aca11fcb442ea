import type { APIGatewayEventClientCertificate } from 'aws-lambda';
import { type Caller, certifiedCaller, tokenCaller } from '../../shared/lambda/caller.js';
import type { Handler, Invoke } from '../../shared/lambda/handler.js';
import type { Host } from '../../shared/lambda/host.js';
import { certifiedPaths, fitsTokenDoor, methodOf, tokenPath } from '../../shared/lambda/routes.js';
import type { Declaration } from '../../shared/review/declaration.js';
import type { RouteMatch } from './event.js';

export interface Target {
  declaration: Declaration;
  invoke: Invoke;
  /** Who the function will take the caller for, if it accepts them at all. The gateway asks before it reads a body. */
  callerOf(token: string | undefined, certificate: APIGatewayEventClientCertificate | undefined): Caller | undefined;
}

export type Route = RouteMatch & { target: Target };
export type Router = (method: string, url: string) => Route | undefined;

function targetOf(handler: Handler, host: Host): Target {
  const { declaration } = handler.webhook;
  return {
    declaration,
    invoke: handler.on(host),
    callerOf(token, certificate) {
      try {
        const deployment = host.deployment();
        return token === undefined
          ? certifiedCaller(certificate, deployment)
          : tokenCaller(token, declaration, deployment);
      } catch {
        return undefined;
      }
    },
  };
}

/** The routes of both HTTP APIs, on one port. */
export function router(handlers: Handler[], host: Host): Router {
  const routes = new Map<string, { method: string; routeKey: string; target: Target }>();
  for (const handler of handlers) {
    const target = targetOf(handler, host);
    const { declaration } = target;
    const method = methodOf(declaration);
    const paths = [
      ...certifiedPaths(declaration),
      ...(fitsTokenDoor(declaration) ? [tokenPath(declaration.path)] : []),
    ];
    for (const path of paths) routes.set(path, { method, routeKey: `${method} ${path}`, target });
  }

  return (method, url) => {
    const query = url.indexOf('?');
    const rawPath = query < 0 ? url : url.slice(0, query);
    const [, token, behindToken] = /^\/t\/([^/]+)(.*)/.exec(rawPath) ?? [];
    // controller-runtime's probe ends in a slash, which a route on AWS cannot.
    const path = rawPath === '/readyz/' ? '/readyz' : behindToken === undefined ? rawPath : tokenPath(behindToken);
    const route = routes.get(path);
    if (route?.method !== method) return;
    const { target, routeKey } = route;
    return { target, routeKey, rawPath, rawQueryString: query < 0 ? '' : url.slice(query + 1), token };
  };
}
