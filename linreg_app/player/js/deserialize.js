/** The inverse of serialization.py, array_encoding.py and compact_serialization.py. */

/** The decoded value of each store entry. @type {WeakMap<object, any>} */
const decodedEntries = new WeakMap();

/**
 * Deserialize Scenes, replacing each `{"$": hash}` reference with its decoded store entry.
 * @param {SerializedScenes} serializedScenes
 * @returns {Scene[]}
 */
export function deserializeScenes({ scenes, store }) {
  /** @type {(value: any) => any} */
  const resolveReferences = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map(resolveReferences);
    if ("$" in value) return decodeEntry(value.$);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, resolveReferences(item)]),
    );
  };
  const decodeEntry = (/** @type {string} */ id) => {
    const entry = store[id];
    if (!decodedEntries.has(entry)) {
      const value = entry.shape
        ? Object.assign(decodeArray(entry), { shape: entry.shape })
        : Object.assign(resolveReferences(entry.json), { id });
      decodedEntries.set(entry, value);
    }
    return decodedEntries.get(entry);
  };
  return scenes.map(resolveReferences);
}

/** @type {(entry: any) => Float64Array} */
function decodeArray(entry) {
  if (entry.values) return Float64Array.from(entry.values);
  return entry.differences ? decodeQuantizedArray(entry) : decodeBinaryArray(entry);
}

/**
 * @param {{shape: number[], origin: number, step: number, order: number, differences: number[],
 *   nan_indices: number[], is_logarithmic?: boolean}} entry
 */
function decodeQuantizedArray(entry) {
  const { shape, origin, step, order, differences } = entry;
  const [rowCount, columnCount] = [shape[0], differences.length / shape[0]];
  const integers = new Float64Array(differences.length).map(
    (_, i) => differences[(i % columnCount) * rowCount + Math.floor(i / columnCount)],
  );
  for (let pass = 0; pass < order; pass++) {
    for (let i = columnCount; i < integers.length; i++) integers[i] += integers[i - columnCount];
  }
  const values = integers.map((integer) => origin + step * integer);
  for (const index of entry.nan_indices) values[index] = NaN;
  return entry.is_logarithmic ? values.map(Math.exp) : values;
}

/** @param {{data: string, center?: number[], scale?: number[]}} entry */
function decodeBinaryArray({ data, center, scale }) {
  const binaryString = atob(data);
  const bytes = new Uint8Array(binaryString.length);
  for (let i = 0; i < binaryString.length; i++) bytes[i] = binaryString.charCodeAt(i);
  if (!center || !scale) return new Float64Array(bytes.buffer);
  const values = new Float64Array(new Float32Array(bytes.buffer));
  for (let i = 0; i < values.length; i++) {
    const column = i % center.length;
    values[i] = center[column] + scale[column] * values[i];
  }
  return values;
}

/**
 * Convert a scalar or a nested list to an NDArray, with NaN for null. An NDArray is not copied.
 * @param {NumericData} data
 * @returns {NDArray}
 */
export function toNDArray(data) {
  if (data instanceof Float64Array) return data;
  const rows = Array.isArray(data) ? data : [data];
  const values = Float64Array.from(rows.flat(), (value) => value ?? NaN);
  return Object.assign(values, { shape: [rows.length] });
}
