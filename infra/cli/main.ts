/** The command line. Each command's code is loaded only when it runs. */
import { Command, CommanderError, Option } from 'commander';
import { isClusterError } from '../../shared/review/cluster.js';
import { PACKAGE } from '../package-info.js';
import { UsageError } from '../usage-error.js';
import { normalizeArguments, outputOption, wholeNumber, withRuleFlags, withSettingsFlags } from './flags.js';
import { withIgnoredFlags } from './ignored-flags.js';

const MISUSE = 2;

const program = new Command('portcullis')
  .description('Kubernetes admission webhooks as AWS Lambdas')
  .version(PACKAGE.version)
  .showHelpAfterError('(--help lists the flags)')
  .exitOverride();

withIgnoredFlags(withRuleFlags(program.command('serve')))
  .description("run the webhooks on this machine, behind mutual TLS; takes karmada-webhook's flags")
  .option('--bind-address <ip>', 'the address to listen on', '127.0.0.1')
  .option('--secure-port <port>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65535), 8443)
  .option('--cert-dir <folder>', 'holds tls.crt, tls.key, and ca.crt for clients; filled if empty (default: certs)')
  .option('--tls-cert-file-name <name>', "the server's certificate in that folder", 'tls.crt')
  .option('--tls-private-key-file-name <name>', "the server's key in that folder", 'tls.key')
  .addOption(
    new Option('--tls-min-version <version>', 'the oldest TLS to accept')
      .choices(['1.0', '1.1', '1.2', '1.3'])
      .default('1.3'),
  )
  .option('--kubeconfig <file>', 'for the webhooks that call the cluster')
  .option('--health-probe-bind-address <[host]:port>', 'serve /healthz and /readyz over plain HTTP; 0 for none', '0')
  .option(
    '-v, --v <level>',
    'from 1 on, also log handshakes that fail',
    (level) => wholeNumber(0, 99)(level.replace(/^=/, '')),
    0,
  )
  .action(async (flags) => (await import('./serve.js')).serve(flags));

withRuleFlags(program.command('check'))
  .description('take manifests through the webhooks, with no cluster; exits with 1 if one is refused')
  .argument('<paths...>', 'YAML or JSON files, folders of them, or - for stdin')
  .option('--crds <path>', 'CRDs, to apply their defaults and schemas too (repeatable)', (path, all: string[] = []) => [
    ...all,
    path,
  ])
  .option('--old <path>', 'the live objects, to check updates (repeatable)', (path, all: string[] = []) => [
    ...all,
    path,
  ])
  .option('-n, --namespace <name>', 'for objects that name none', 'default')
  .option('--cluster <name>', 'whose settings apply')
  .option('--diff', 'show what the mutators would change')
  .option('--strict', 'fail on warnings too')
  .addOption(outputOption('text', 'json', 'github'))
  .action(async (paths, flags) => (await import('./check.js')).check(paths, flags));

const certs = program.command('certs').description('keep the CA, and a certificate and token for each cluster');
const certsCommand = (usage: string, description: string, action: keyof typeof import('./certs.js')) =>
  withSettingsFlags(certs.command(usage))
    .description(description)
    .action(async function (this: Command) {
      await (await import('./certs.js'))[action](this.opts(), this.args);
    });
const days = () => new Option('--days <count>', 'how long it is valid').argParser(wholeNumber(1, 36500));
certsCommand('init', 'make the CA', 'init').addOption(days());
certsCommand('issue <cluster>', "make a cluster's client certificate", 'issue').addOption(days());
certsCommand('renew <cluster>', 'replace it; the former one stays valid until it is revoked', 'renew').addOption(
  days(),
);
certsCommand('revoke <cluster-or-serial>', 'shut out one certificate, or all that a cluster has had', 'revoke');
certsCommand('token <cluster>', 'make the token for /convert', 'token').option(
  '--replace',
  'replace the one that it has',
);
certsCommand('server [hosts...]', 'make or replace the certificate that `serve` shows', 'server').addOption(days());
certsCommand('rotate-ca', 'sign with a new CA, and go on trusting the former one', 'rotateCa').addOption(days());
certsCommand('retire-ca', 'stop trusting former CAs', 'retireCa');
certsCommand('list', 'show every certificate, with its serial and its end', 'list');

const withEndpointFlags = (command: Command) =>
  withSettingsFlags(command)
    .option('--cluster <name>', 'which cluster, if the settings have several')
    .option(
      '--url <url>',
      'where the webhooks are (default: https://<aws.domain.name>, or else `serve` on this machine)',
    )
    .option('--token-url <url>', 'where the token door is; on AWS, the TokenDoorUrl of `sls info --verbose`')
    .option('--ca-file <file>', "the CA of the endpoint's own certificate, unless the system trusts it");

withEndpointFlags(program.command('manifests'))
  .description("print a cluster's registrations, or with --out-dir write all that its side needs")
  .option('--out-dir <folder>', 'write the files, and cut-over.sh that applies them')
  .option('--kubeconfig <file>', 'save the way back from the live cluster, as roll-back.sh')
  .option('--shadow', 'register the validators beside what enforces today: they only warn')
  .option('--retire-v1alpha1', "take v1alpha1 out of the bindings' CRDs, so that nothing needs converting")
  .option('--mount-path <folder>', 'where kube-apiserver finds the admission files', '/etc/portcullis')
  .action(async (flags) => (await import('./manifests.js')).manifests(flags));

withEndpointFlags(program.command('doctor'))
  .description('check the functions, the endpoint and a cluster; exits with 1 if something needs mending')
  .option('--kubeconfig <file>', 'also check this control plane')
  .option('--preflight', 'before a cut-over: the registrations need not point here yet')
  .option('--no-aws', 'leave out the checks of Lambda')
  .option('--service <name>', "the Serverless service (default: serverless.yml's)")
  .option('--region <name>', "the Region (default: serverless.yml's, or us-east-1)")
  .option('--client-cert <file>', "the cluster's certificate, if it is not in the certificate folder")
  .option('--client-key <file>', 'and its key')
  .addOption(outputOption('text', 'json'))
  .action(async (flags) => (await import('./doctor.js')).doctor(flags));

program
  .command('init')
  .description('make a service of your own, with one example rule')
  .argument('<folder>')
  .action(async (folder) => (await import('./init.js')).init(folder));

program
  .command('version')
  .description('print the version')
  .action(() => console.log(PACKAGE.version));

try {
  await program.parseAsync(normalizeArguments(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  // An error with a `syscall` is about a file or a port, and its message says which.
  const explained =
    error instanceof UsageError || isClusterError(error) || (error instanceof Error && 'syscall' in error);
  if (explained) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  process.exit(error instanceof CommanderError && error.exitCode === 0 ? 0 : MISUSE);
}
