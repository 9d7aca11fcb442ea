/** The Serverless plugin. It derives the whole stack from `portcullis.yml` and the webhooks' declarations. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readCertificates } from '../certs/layout.js';
import { truststoreFile } from '../certs/truststore.js';
import { loadService, type Service } from '../service/service.js';
import { SETTINGS_FILE } from '../settings/settings.js';
import { UsageError } from '../terminal/usage-error.js';
import { type Access, accessOf, outdatedIn, refuseBypass } from './access.js';
import { archiveOf } from './archive.js';
import { Bucket } from './bucket.js';
import { DOMAIN, domains } from './domains.js';
import { ACCESS_LOG_FORMAT, closeMainApi, tokenDoor } from './doors.js';
import type { Provider, Resources, Serverless, Template } from './framework.js';
import { functionDefinition } from './functions.js';
import { healthCheck } from './health-check.js';
import { exceededLimits } from './limits.js';
import { monitoring } from './monitoring.js';
import { deploymentName, functionName } from './names.js';
import { outputs } from './outputs.js';
import { obstaclesToDeploying } from './readiness.js';
import { inRegion, regionsOf } from './regions.js';
import { roles } from './roles.js';
import { truststoreName } from './truststore.js';
import { isFirstDeploy, recordWiring } from './wiring-record.js';

/** In the package's folder, so that `sls deploy --package` uploads the very truststore that the template names. */
const PACKAGED_TRUSTSTORE = '.serverless/truststore.pem';
const PACKAGED_ACCESS = '.serverless/access.json';

export default class Portcullis {
  readonly hooks: Record<string, () => unknown>;
  private readonly serverless: Serverless;
  private readonly provider: Provider;
  private readonly bucket: Bucket;
  private readonly options: { package?: string };
  private readonly warn: (message: string) => void;
  private service!: Service;
  private isFirst = false;

  constructor(
    serverless: Serverless,
    options: Portcullis['options'],
    { log }: { log: { warning(message: string): void } },
  ) {
    this.serverless = serverless;
    this.provider = serverless.getProvider('aws');
    this.bucket = new Bucket(serverless, this.provider);
    this.options = options;
    this.warn = (message) => log.warning(message);
    // The framework looks for credentials first, and a bare review needs none: without this it would ask the network.
    if (serverless.processedInput.commands.join(' ') === 'invoke local')
      process.env.AWS_EC2_METADATA_DISABLED ??= 'true';
    this.hooks = {
      initialize: () => this.explained(() => this.refuseUnreadyDeploy()),
      'before:invoke:local:invoke': () => this.pointAtBundles(),
      'before:package:createDeploymentArtifacts': () => this.writeArchives(),
      'after:package:compileEvents': () => this.explained(() => this.completeTemplate()),
      // By now the template has the resources of serverless.yml too.
      'before:aws:package:finalize:saveServiceState': () =>
        this.explained(() => refuseToDeploy("The stack is past AWS's limits", exceededLimits(this.template))),
      'before:aws:deploy:deploy:createStack': () => this.explained(() => this.refuseUnfitPackage()),
      'before:aws:deploy:deploy:uploadArtifacts': () => this.uploadTruststore(),
      'before:aws:deploy:deploy:updateStack': async () => {
        this.isFirst = await isFirstDeploy(this.provider, functionName(this.deployment, 'readyz'));
      },
      'after:deploy:deploy': () => this.explained(() => this.warnOfNewWiring()),
    };
  }

  /** The framework calls this while the configuration can still be extended. */
  asyncInit(): Promise<void> {
    return this.explained(async () => {
      const { serverless } = this;
      this.service = await loadService({ config: this.inService(SETTINGS_FILE), stage: this.provider.getStage() });
      for (const entry of this.service.functions) {
        const own = serverless.configurationInput.functions?.[entry.name];
        serverless.extendConfiguration(['functions', entry.name], {
          ...functionDefinition(this.regionalService, entry, this.deployment),
          ...own,
        });
      }
      serverless.extendConfiguration(['package', 'individually'], true);
      serverless.extendConfiguration(['provider', 'httpApi', 'disableDefaultEndpoint'], true);
      serverless.extendConfiguration(['provider', 'logs', 'httpApi'], { format: ACCESS_LOG_FORMAT });
    });
  }

  private get deployment(): string {
    return deploymentName(this.serverless.service.service, this.provider.getStage());
  }

  private inService(path: string): string {
    return join(this.serverless.serviceDir, path);
  }

  /** The framework prints its own kind of error without a stack trace. */
  private async explained(step: () => unknown): Promise<void> {
    try {
      await step();
    } catch (error) {
      throw error instanceof UsageError ? new this.serverless.classes.Error(error.message, 'PORTCULLIS') : error;
    }
  }

  private get regionalService(): Service {
    return { ...this.service, settings: inRegion(this.service.settings, this.provider.getRegion()) };
  }

  private get obstacles(): string[] {
    return obstaclesToDeploying(this.service, this.provider.getRegion());
  }

  private get access(): Access {
    return accessOf(this.service.settings, `${this.deployment} in ${this.provider.getRegion()}`);
  }

  private get template(): Template {
    return this.serverless.service.provider.compiledCloudFormationTemplate;
  }

  private refuseUnreadyDeploy(): void {
    const command = this.serverless.processedInput.commands.join(' ');
    refuseBypass(command);
    if (command === 'deploy' && !this.options.package) refuseToDeploy(`Mend ${SETTINGS_FILE} first`, this.obstacles);
  }

  private refuseUnfitPackage(): void {
    if (!this.template.Resources[DOMAIN]) {
      throw new UsageError(
        'Nothing was deployed: this is a trial package, without mutual TLS. Heed the warnings of `sls package`.',
      );
    }
    refuseToDeploy(
      'The package is out of date, so make it again',
      outdatedIn(this.inService(PACKAGED_ACCESS), this.access),
    );
  }

  private uploadTruststore(): Promise<void> {
    const pem = readFileSync(this.inService(PACKAGED_TRUSTSTORE), 'utf8');
    return this.bucket.write(truststoreName(pem), pem, 'application/x-pem-file');
  }

  private async warnOfNewWiring(): Promise<void> {
    for (const warning of await recordWiring(this.service, this.bucket, this.isFirst)) this.warn(warning);
  }

  private pointAtBundles(): void {
    for (const { name, folder } of this.service.functions) {
      Object.assign(this.serverless.service.functions[name] ?? {}, {
        handler: relative(this.serverless.serviceDir, join(folder, 'index.handler')),
      });
    }
  }

  private writeArchives(): void {
    mkdirSync(this.inService('.serverless'), { recursive: true });
    for (const entry of this.service.functions) {
      const artifact = join('.serverless', `${entry.name}.zip`);
      writeFileSync(this.inService(artifact), archiveOf(entry, this.service.settings, this.deployment));
      Object.assign(this.serverless.service.functions[entry.name] ?? {}, { package: { artifact } });
    }
  }

  private completeTemplate(): void {
    const { deployment, template } = this;
    const { naming } = this.provider;
    const service = this.regionalService;
    const { aws } = service.settings;
    const { Resources, Outputs } = template;
    closeMainApi(template, aws, naming);
    Object.assign(Resources, roles(service, naming), tokenDoor(service, deployment, Resources, naming));
    if (regionsOf(aws).length > 0) Object.assign(Resources, healthCheck(deployment));
    Object.assign(Resources, this.mutualTls(Resources), monitoring(service.settings, deployment, Resources, naming));
    dropImpliedDependencies(Resources);
    Object.assign(Outputs, outputs(Resources));
  }

  private mutualTls(made: Resources): Resources {
    const { settings } = this.regionalService;
    const { obstacles } = this;
    if (obstacles.length > 0 || !settings.aws.domain) {
      this.warn(`This is a trial package, which cannot be deployed:\n- ${obstacles.join('\n- ')}`);
      return {};
    }
    const pem = readCertificates(truststoreFile(settings)).join('');
    writeFileSync(this.inService(PACKAGED_TRUSTSTORE), pem);
    writeFileSync(this.inService(PACKAGED_ACCESS), JSON.stringify(this.access));
    const code = made[this.provider.naming.getLambdaLogicalId('readyz')]?.Properties.Code as { S3Bucket: unknown };
    const uri = {
      'Fn::Join': ['', ['s3://', code.S3Bucket, `/${this.bucket.keyOf(truststoreName(pem))}`]],
    };
    return domains(settings.aws.domain, uri, made, this.provider.naming);
  }
}

function refuseToDeploy(summary: string, causes: string[]): void {
  if (causes.length > 0) throw new UsageError(`Nothing was deployed. ${summary}:\n- ${causes.join('\n- ')}`);
}

/** The framework repeats in `DependsOn` what a reference already implies, and cfn-lint objects to that. */
function dropImpliedDependencies(resources: Resources): void {
  for (const resource of Object.values(resources)) {
    const properties = JSON.stringify(resource.Properties ?? {});
    const needed = [resource.DependsOn ?? []].flat().filter((id) => !properties.includes(`"${id}"`));
    resource.DependsOn = needed.length > 0 ? needed : undefined;
  }
}
