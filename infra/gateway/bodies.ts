import type { IncomingMessage } from 'node:http';
import type { APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { plainReply } from '../../shared/lambda/reply.js';

const MIB = 1024 * 1024;

/** API Gateway's own limit. A function refuses less than this, and with a proper review. */
const MAX_BODY_BYTES = 10 * MIB;
const MAX_HELD_BYTES = 64 * MIB;

const TOO_LARGE = plainReply(413, `the request body is larger than ${MAX_BODY_BYTES} bytes`);
const FULL = plainReply(429, `the request bodies in flight already come to ${MAX_HELD_BYTES} bytes`);
/** With this header, the apiserver tries again for as long as the webhook's timeout allows. */
const TRY_AGAIN = { ...FULL, headers: { ...FULL.headers, 'retry-after': '1' } };

/** A new buffer for each body would be megabytes that wait for the collector. Pages that no body reaches take no memory. */
const joined = Buffer.allocUnsafeSlow(MAX_BODY_BYTES);

function textOf(chunks: Buffer[]): string {
  if (chunks.length === 1) return (chunks[0] as Buffer).toString();
  let size = 0;
  for (const chunk of chunks) size += chunk.copy(joined, size);
  return joined.toString('utf8', 0, size);
}

export interface BodyReader {
  /** The body counts as held until `release` is called. */
  whole(body: string, release: () => void): void;
  refused(reply: APIGatewayProxyStructuredResultV2): void;
  abandoned(): void;
}

/** Reads request bodies, and bounds the memory that they take together. */
export class Bodies {
  private held = 0;

  /** Calls exactly one of the reader's methods. */
  read(request: IncomingMessage, reader: BodyReader): void {
    let chunks: Buffer[] = [];
    let size = 0;
    let kept = 0;
    let refusal: APIGatewayProxyStructuredResultV2 | undefined;
    const release = () => {
      this.held -= kept;
      kept = 0;
      chunks = [];
    };

    // A refused body is read to its end and dropped: a client that is cut off as it sends never sees the answer.
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) refusal = TOO_LARGE;
      else if (this.held + chunk.length > MAX_HELD_BYTES) refusal = TRY_AGAIN;
      if (refusal) return release();
      chunks.push(chunk);
      kept = size;
      this.held += chunk.length;
    });
    request.on('end', () => {
      if (refusal) return reader.refused(refusal);
      const body = textOf(chunks);
      chunks = [];
      reader.whole(body, release);
    });
    request.on('close', () => {
      if (request.readableEnded) return;
      release();
      reader.abandoned();
    });
  }
}
