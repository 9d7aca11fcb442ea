import type { Agent, AgentOptions } from 'node:https';
import { BlockList, isIP } from 'node:net';
import { ClusterError } from '../../shared/review/cluster.js';
import { hostOf, withoutBrackets } from './host.js';

/** Go never sends these through a proxy of the environment's. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/** An entry of NO_PROXY: a domain with its subdomains, an address or a range of them, and perhaps a port. */
function exempts(entry: string, host: string, port: string): boolean {
  const [address = '', bits] = entry.split('/');
  const family = isIP(address);
  if (family) {
    const type = family === 6 ? 'ipv6' : 'ipv4';
    const most = family === 6 ? 128 : 32;
    const range = new BlockList();
    range.addSubnet(address, /^\d+$/.test(bits ?? '') ? Math.min(Number(bits), most) : most, type);
    return isIP(host) === family && range.check(host, type);
  }
  const [, name = '', only = port] = /^(.*?)(?::(\d+))?$/.exec(entry.replace(/^\*(?=\.)/, '')) ?? [];
  const domain = withoutBrackets(name);
  return entry === '*' || (only === port && (host === domain || host.endsWith(domain.replace(/^\.?/, '.'))));
}

/** The proxy that the environment names for an apiserver, by Go's rules. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const proxy = env.HTTPS_PROXY || env.https_proxy;
  const host = hostOf(server);
  const entries = (env.NO_PROXY || env.no_proxy || '').toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!proxy || [...LOOPBACK, ...entries].some((entry) => exempts(entry, host, server.port || '443'))) return;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

/** Resolves to a maker of agents that tunnel through the proxy. */
export async function agentThrough(proxy: string): Promise<(options: AgentOptions) => Agent> {
  const url = URL.canParse(proxy) ? new URL(proxy) : undefined;
  // The URL is not shown, for it may hold a password.
  if (!url || !['http:', 'https:', 'socks5:'].includes(url.protocol))
    throw new ClusterError("the apiserver's proxy must be a URL that starts with http://, https:// or socks5://");
  const isSocks = url.protocol === 'socks5:';
  const ProxyAgent = isSocks
    ? (await import('socks-proxy-agent')).SocksProxyAgent
    : (await import('https-proxy-agent')).HttpsProxyAgent;
  // As for Go, it is the proxy that looks the name up.
  const address = isSocks ? url.href.replace('socks5:', 'socks5h:') : url.href;

  return ({ keepAlive, timeout, ...tls }) => {
    const agent = new ProxyAgent(address, { keepAlive });
    // Given to the constructor, the cluster's CA and the user's certificate would be for the proxy.
    const connect = agent.connect.bind(agent);
    agent.connect = (request, options) => connect(request, { ...options, ...tls });
    return agent as Agent;
  };
}
