/** Which release the original is, as far as its image tells. */
import { either } from '../../shared/kube/text.js';
import type { Releases } from '../../shared/review/suite.js';

/** An alpha or a beta may lack rules of the release that it leads to, and a tag such as `latest` tells nothing. */
const RELEASED_IMAGE = /(?:^|\/)([^/:]+):v?(\d+\.\d+)\.\d+(?:-rc\.\d+)?(?:@.*)?$/;

/** `images` are those of each container that runs the program. Under another name, an image has versions of its own. */
export function releaseIn(
  images: string[],
  program: string,
  { signs }: Releases,
): { release: string } | { doubt: string } {
  const told = images.map((image) => RELEASED_IMAGE.exec(image)).map((parts) => parts?.[1] === program && parts[2]);
  const [release, ...others] = new Set(told);
  if (!release || others.length > 0) return { doubt: `no single image tag tells the release of ${program}` };
  if (release in signs) return { release };
  return { doubt: `${program} is at ${release}, and there are rules only for ${either(Object.keys(signs))}` };
}
