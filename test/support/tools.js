import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** The `bin` folder of a conda-forge environment, which is installed on first need. */
export function condaTools(name, marker, packages) {
  const prefix = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'portcullis', name);
  if (!existsSync(join(prefix, 'bin', marker))) {
    try {
      execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', ...packages], {
        stdio: ['ignore', 2, 2],
      });
    } catch (cause) {
      throw new Error(`These tests need ${packages.join(', ')} from conda-forge, and micromamba to install them.`, {
        cause,
      });
    }
  }
  return join(prefix, 'bin');
}

export const kubernetesTools = () =>
  process.env.KUBEBUILDER_ASSETS ??
  condaTools('kubernetes', 'kube-apiserver', ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd']);

export const node24Tools = () => condaTools('node24', 'node', ['nodejs=24']);
export const motoTools = () => condaTools('moto', 'moto_server', ['moto=5.1', 'flask', 'flask-cors', 'cfn-lint']);
