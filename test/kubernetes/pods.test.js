import { describe, expect, test } from 'vitest';
import { declarationFaults } from '../../infra/build/declaration-schema.ts';
import { where } from '../../shared/index.ts';
import { mutatingPods, validatingPods } from '../../shared/kubernetes/index.ts';
import { review } from '../../shared/testing.ts';
import { FOREIGN, OURS, POD_SPEC_PATHS, podSpec, workload } from '../support/own-rules.ts';

const KINDS = Object.keys(POD_SPEC_PATHS);
const relabelled = (kind, pod) => workload(kind, pod, { labels: { team: 'other' } });
const debugging = (oldObject) => ({ oldObject, request: { subResource: 'ephemeralcontainers' } });

describe('validatingPods', () => {
  const rule = validatingPods({
    path: '/rule',
    validate({ containers, metadata, spec }) {
      for (const each of containers) if (each.at('image').text !== OURS) each.at('image').forbidden('is not ours');
      if (metadata.at('labels').has('public') && spec.at('hostNetwork').value)
        spec.at('hostNetwork').forbidden('is public');
    },
  });

  test.each(KINDS)('a %s that is older than the rule can still be relabelled', async (kind) => {
    const oldObject = workload(kind, podSpec(FOREIGN));
    expect(await review(rule, relabelled(kind, podSpec(FOREIGN)), { oldObject })).toMatchObject({
      allowed: true,
      called: kind === 'Pod',
    });
  });

  test.each(KINDS)('a %s cannot trade one fault for another in the same words', async (kind) => {
    const { fields } = await review(rule, workload(kind, podSpec('worse')), {
      oldObject: workload(kind, podSpec(FOREIGN)),
    });
    expect(fields).toEqual([`${POD_SPEC_PATHS[kind]}.containers[0].image`]);
  });

  test.each([
    ['object selector', { objectSelector: { matchLabels: { team: 'other' } } }],
    ['onlyIf', { onlyIf: where.at(['metadata', 'labels', 'team'], where.oneOf('other')) }],
  ])('a workload is judged when a label brings it under the %s, and not for any other', async (_, scope) => {
    const scoped = validatingPods({ path: '/rule', ...scope, validate: ({ spec }) => spec.forbidden('is refused') });
    const labelled = (labels) => workload('Deployment', podSpec(OURS), { labels });
    const inside = labelled({ team: 'other' });
    expect((await review(scoped, inside, { oldObject: labelled({}) })).allowed).toBe(false);
    expect((await review(scoped, labelled({ team: 'other', a: 'b' }), { oldObject: inside })).called).toBe(false);
  });

  test('a label that puts an unchanged member at fault is refused', async () => {
    const pod = podSpec(OURS, { hostNetwork: true });
    const { fields } = await review(rule, workload('Pod', pod, { labels: { public: '' } }), {
      oldObject: workload('Pod', pod),
    });
    expect(fields).toEqual(['spec.hostNetwork']);
  });

  test.each([
    [OURS, []],
    [FOREIGN, ['spec.ephemeralContainers[0].image']],
  ])('in an older Pod, debugging with %s is judged on its own', async (image, fields) => {
    const pod = workload('Pod', podSpec(FOREIGN, { ephemeralContainers: [{ name: 'debug', image }] }));
    expect((await review(rule, pod, debugging(workload('Pod', podSpec(FOREIGN))))).fields).toEqual(fields);
  });

  test('a hundred old faults do not hide a new one', async () => {
    const containers = Array.from({ length: 101 }, (_, index) => ({ name: `c${index}`, image: FOREIGN }));
    const pod = workload('Pod', { containers, ephemeralContainers: [{ name: 'debug', image: FOREIGN }] });
    expect((await review(rule, pod, debugging(workload('Pod', { containers })))).allowed).toBe(false);
  });
});

describe('mutatingPods', () => {
  const rule = mutatingPods({
    path: '/rule',
    mutate({ spec, containers }) {
      spec.at('containers').append({ name: 'proxy', image: OURS });
      spec.at('tolerations').append({ key: 'spot', operator: 'Exists' });
      for (const each of containers.filter((container) => container.at('name').text !== 'proxy')) {
        each.at('image').set(OURS);
        each.at('resources').at('requests').default({ cpu: '1' });
        for (const mountPath of ['/a', '/b']) each.at('volumeMounts').append({ name: 'data', mountPath });
      }
    },
  });

  test.each(KINDS)('a new %s is edited, and only once', async (kind) => {
    const { object, patch } = await review(rule, workload(kind));
    const spec = POD_SPEC_PATHS[kind].split('.').reduce((holder, key) => holder[key], object);
    expect(patch[0].path).toBe(`/${POD_SPEC_PATHS[kind].replaceAll('.', '/')}/containers/-`);
    expect(spec.containers).toMatchObject([
      { volumeMounts: [{ mountPath: '/a' }, { mountPath: '/b' }] },
      { name: 'proxy' },
    ]);
    expect(await review(rule, workload('Pod', spec))).toMatchObject({ called: true, patch: [] });
  });

  // With skipUnchanged off, it is the function that must hold back.
  describe.each([true, false])('with skipUnchanged: %s', (skipUnchanged) => {
    const isEdited = async (object, oldObject) =>
      (await review(rule, object, { oldObject, settings: { skipUnchanged } })).patch.length > 0;

    test.each(KINDS)('an update of a %s starts no rollout, and edits nothing that is immutable', async (kind) => {
      expect(await isEdited(relabelled(kind, podSpec()), workload(kind))).toBe(false);
      expect(await isEdited(workload(kind, podSpec(FOREIGN)), workload(kind))).toBe(kind !== 'Pod' && kind !== 'Job');
    });

    test("a Deployment's ReplicaSet keeps the Deployment's template", async () => {
      const ownerReferences = [{ kind: 'Deployment', name: 'web', controller: true }];
      expect(await isEdited(workload('ReplicaSet', podSpec(), { ownerReferences }))).toBe(false);
    });
  });

  test('kubectl debug: the new container is edited, and gets nothing that it may not have', async () => {
    const [earlier, added] = ['earlier', 'added'].map((name) => ({ name, image: FOREIGN }));
    const podWith = (...ephemeralContainers) => workload('Pod', podSpec(FOREIGN, { ephemeralContainers }));
    const { object } = await review(rule, podWith(earlier, added), debugging(podWith(earlier)));
    expect(object.spec.ephemeralContainers.map(({ image }) => image)).toEqual([FOREIGN, OURS]);
    expect(object.spec.ephemeralContainers[1].resources).toBeUndefined();
  });
});

test.each([validatingPods, mutatingPods])('%o without its function does not build', (make) => {
  expect(declarationFaults(make({ path: '/rule' }).declaration)).toEqual([expect.stringContaining('needs a function')]);
});
