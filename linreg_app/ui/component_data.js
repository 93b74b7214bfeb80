/**
 * Parses the bytes that Python sends to a component. They are either a JSON message or a static
 * chunk, which is a content hash followed by JSON.
 */

const HASH_LENGTH = 16;
const decoder = new TextDecoder();

/**
 * Return the hash of a static chunk, or null if `data` is a message.
 * @param {Uint8Array} data
 */
export function readChunkHash(data) {
  const prefix = decoder.decode(data.subarray(0, HASH_LENGTH));
  return prefix.startsWith("{") ? null : prefix;
}

/**
 * Return the JSON value of a message or a static chunk.
 * @param {Uint8Array} data
 */
export function parseComponentData(data) {
  const json = readChunkHash(data) === null ? data : data.subarray(HASH_LENGTH);
  return JSON.parse(decoder.decode(json));
}
