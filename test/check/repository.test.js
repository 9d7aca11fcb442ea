import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkIn, policy } from '../support/check.ts';
import { portcullis, scratch, succeed } from '../support/processes.ts';
import { condaTools, kubernetesTools } from '../support/tools.ts';

const BAD = policy('bad', 'other');
const patch = (spec) =>
  `apiVersion: policy.karmada.io/v1alpha1\nkind: PropagationPolicy\nmetadata: {name: web}\nspec:\n  ${spec}\n`;

const REPOSITORY = {
  'deploy/chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'deploy/chart/values.yaml': 'selects: ""\n',
  'deploy/chart/templates/policy.yaml': `{{- if true }}\n# What is placed.\n${policy('{{ .Chart.Name }}', '{{ .Values.selects }}')}{{- end }}\n`,
  'base/kustomization.yaml': 'resources: [policy.yaml]\n',
  'base/policy.yaml': policy('web', 'shop'),
  'prod/kustomization.yaml': `namespace: shop
namePrefix: prod-
resources: [../base]
patches:
  - path: clusters.yaml
  - {path: priority.yaml, target: {kind: PropagationPolicy}}
`,
  'prod/clusters.yaml': patch('placement: {clusterAffinity: {clusterNames: [east]}}'),
  'prod/priority.yaml': '- {op: add, path: /spec/priority, value: 5}\n',
  'prod/patches/unused.yaml': patch('priority: high'),
  'ci/pipeline.yml': 'kind: pipeline\nname: build\n',
  'ci/init.yaml': 'apiVersion: config.karmada.io/v1alpha1\nkind: KarmadaInitConfig\nspec: {}\n',
  'ci/tsconfig.json': '{ // no JSON\n "a": [ }',
  'ansible/policy.yaml': policy('{{ name }}'),
  'flux/policy.yaml': policy('$'.concat('{NAME}')),
  'flux/sealed.yaml': `${BAD}sops: {mac: x}\n`,
};

test('a whole repository has no false alarm, and what is left out is named', async () => {
  const folder = scratch(REPOSITORY);
  const { code, findings, leftOut } = await checkIn(folder, ['.', '--strict']);
  expect({ code, findings }).toEqual({ code: 0, findings: [] });
  expect(leftOut).toEqual({
    chart: ['deploy/chart'],
    patch: ['prod/clusters.yaml', 'prod/priority.yaml'],
    unlisted: ['prod/patches/unused.yaml'],
    template: ['ansible/policy.yaml'],
    placeholder: ['flux/policy.yaml'],
    encrypted: ['flux/sealed.yaml'],
    other: ['ci/pipeline.yml', 'ci/tsconfig.json', 'ci/init.yaml'],
  });
  expect((await portcullis(folder, ['check', '.'])).stdout).toContain(
    'Left out Helm charts: deploy/chart. To check, add --render.',
  );
});

test('a file that is named is always judged', async () => {
  const named = [
    'ansible/policy.yaml',
    'ci/pipeline.yml',
    'deploy/chart/Chart.yaml',
    'flux/policy.yaml',
    'prod/patches/unused.yaml',
  ];
  const { findings } = await checkIn(scratch({ ...REPOSITORY, '.gitignore': 'flux' }), [...named, '--exclude=ci']);
  expect(findings.map(({ file }) => file)).toEqual(named);
});

test('a manifest that is merely broken is not taken for something else', async () => {
  const { places } = await checkIn(
    scratch({
      'a.yaml': policy('a').replace('apiVersion', 'apiversion'),
      'b.yaml': policy('b').replace('  name: b', '  annotations: {a: "{{ b }}"}\n   name: b'),
      'c.yaml': policy('c').replace('kind: PropagationPolicy\n', ''),
    }),
    ['.'],
  );
  expect(places).toEqual(['a.yaml:1 error', 'b.yaml:5 error', 'c.yaml:1 error']);
});

describe("a kustomization's plain resources", () => {
  const staging = { ...REPOSITORY, 'staging/kustomization.yaml': 'namespace: test\nresources: [../base]\n' };

  test('are checked in each namespace that they are built for', async () => {
    expect(await checkIn(scratch(staging), ['.'])).toMatchObject({
      places: ['base/policy.yaml:9 error'],
      findings: [{ object: 'PropagationPolicy test/web' }],
    });
  });

  test('are followed out of the folder, unless they are excluded', async () => {
    expect((await checkIn(scratch(staging), ['staging'])).places).toEqual(['base/policy.yaml:9 error']);
    expect((await checkIn(scratch(staging), ['.', '--exclude=base/'])).places).toEqual([]);
  });

  test('keep their namespace when they are named', async () => {
    const files = {
      'a/kustomization.yml': 'namespace: shop\nresources: [b/c.yaml]',
      'a/b/c.yaml': policy('web', 'shop'),
    };
    expect(await checkIn(scratch(files), ['a/b/c.yaml'])).toMatchObject({ code: 0, summary: { checked: 1 } });
  });

  test('get only a warning for a member that a patch changes', async () => {
    const files = { ...REPOSITORY, 'base/policy.yaml': `${policy('web', 'shop')}  priority: high\n` };
    expect((await checkIn(scratch(files), ['.'])).findings).toMatchObject([
      { severity: 'warning', field: 'spec.priority', message: expect.stringContaining('prod/priority.yaml') },
    ]);
  });
});

describe('a folder is walked', () => {
  const files = {
    '.git/HEAD': '',
    '.gitignore': 'build/\n*.local.yaml\n',
    'build/a.yaml': BAD,
    'apps/.gitignore': '!kept.local.yaml\n',
    'apps/kept.local.yaml': BAD,
    'apps/mine.local.yaml': BAD,
    'apps/old/a.yaml': BAD,
  };

  test.each([
    [['.'], ['apps/kept.local.yaml', 'apps/old/a.yaml']],
    [['apps', '--exclude', 'old'], ['apps/kept.local.yaml']],
    [['.', '--exclude', './apps/**/a.yaml'], ['apps/kept.local.yaml']],
    [['build'], ['build/a.yaml']],
  ])('as git would: %j', async (args, checked) => {
    expect((await checkIn(scratch(files), args)).findings.map(({ file }) => file)).toEqual(checked);
  });

  test('past pipes, devices and circles', async () => {
    const folder = scratch({ 'a.yaml': policy('a') });
    execFileSync('mkfifo', [join(folder, 'fifo.yaml')]);
    for (const [name, target] of Object.entries({
      'zero.yaml': '/dev/zero',
      'gone.yaml': 'nowhere',
      'b.yaml': 'a.yaml',
      loop: '.',
    }))
      symlinkSync(target, join(folder, name));
    expect(await checkIn(folder, ['.'])).toMatchObject({
      code: 0,
      summary: { checked: 1 },
      leftOut: { special: ['fifo.yaml', 'gone.yaml', 'zero.yaml'] },
    });
  });
});

describe('what is rendered', () => {
  const renderers = () => condaTools('renderers', 'kustomize', ['kubernetes-helm', 'kustomize']);
  const withTools = (...folders) => ({ env: { PATH: folders.join(delimiter) } });
  const faulty = {
    ...REPOSITORY,
    'deploy/chart/values.yaml': 'selects: other\n',
    'base/policy.yaml': policy('web', 'other'),
    'prod/clusters.yaml': patch('placement:\n    clusterAffinities: [{affinityName: "-"}]'),
  };

  test('is checked in place of its sources', async () => {
    const { code, summary, leftOut } = await checkIn(
      scratch(REPOSITORY),
      ['deploy', 'base', 'prod', '--render'],
      withTools(renderers()),
    );
    expect({ code, checked: summary.checked, leftOut: Object.keys(leftOut) }).toEqual({
      code: 0,
      checked: 2,
      leftOut: ['unlisted'],
    });
  });

  test('has each finding in the template, the base or the patch', async () => {
    expect((await checkIn(scratch(faulty), ['.', '--render'], withTools(renderers()))).places.sort()).toEqual([
      'base/policy.yaml:9 error',
      'deploy/chart/templates/policy.yaml:11 error',
      'prod/clusters.yaml:6 error',
    ]);
  });

  test('by kubectl, if there is no kustomize', async () => {
    expect((await checkIn(scratch(faulty), ['prod', '--render'], withTools(kubernetesTools()))).places).toHaveLength(2);
    await expect(checkIn(scratch(faulty), ['deploy', '--render'], withTools(kubernetesTools()))).rejects.toThrow(
      'needs helm',
    );
  });

  test('and piped in is annotated in its template', async () => {
    const folder = scratch(faulty);
    const input = await succeed(join(renderers(), 'helm'), ['template', 'deploy/chart'], { cwd: folder });
    const { stdout } = await portcullis(folder, ['check', '-', '-o', 'github'], { input });
    expect(stdout).toMatch(/^::error file=deploy\/chart\/templates\/policy\.yaml,line=11,/);
  });

  test('and piped in far from its chart has each finding at its line of the input', async () => {
    const chart = await succeed(join(renderers(), 'helm'), ['template', 'deploy/chart'], { cwd: scratch(faulty) });
    const input = `${chart}\n---\n# Source: shop/templates/other.yaml\nkind: ConfigMap\n`;
    const lineOf = (text) => input.split('\n').findIndex((line) => line.includes(text)) + 1;
    expect((await checkIn(scratch(), ['-'], { input })).places).toEqual(
      ['"other"', 'ConfigMap'].map((text) => `<stdin>:${lineOf(text)} error`),
    );
  });

  test("from a packed subchart has its findings at the chart's own file", async () => {
    const folder = scratch({ ...faulty, 'all/Chart.yaml': 'apiVersion: v2\nname: all\nversion: 1.0.0\n' });
    await succeed(join(renderers(), 'helm'), ['package', 'deploy/chart', '-d', 'all/charts'], { cwd: folder });
    expect((await checkIn(folder, ['all', '--render'], withTools(renderers()))).places).toEqual([
      'all/Chart.yaml:1 error',
    ]);
  });

  test("and fails is a finding, without a Secret's value", async () => {
    const files = {
      ...REPOSITORY,
      'deploy/chart/templates/secret.yaml': 'kind: Secret\nstringData: {password: *hunter2}\n',
      'base/kustomization.yaml': 'secretGenerator: [{name: a, literals: [hunter2]}]\n',
    };
    const { findings } = await checkIn(scratch(files), ['deploy', 'base', '--render'], withTools(renderers()));
    expect(
      findings.filter(({ message }) => /^cannot be read: `(helm template|kustomize build) .*failed/.test(message)),
    ).toHaveLength(2);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });
});
