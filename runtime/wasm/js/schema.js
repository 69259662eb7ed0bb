// What a model says of its inputs. docs/format.md specifies the two sections.

/**
 * An input that is unlike those of training.
 * @typedef {object} Outlier
 * @property {"node" | "edge"} of
 * @property {number} index The place of that node or edge.
 * @property {string | null} column Null for a node with one value in all columns, as a dead sensor has.
 * @property {number} value
 * @property {[number, number] | null} range The lowest and the highest value that the column may have.
 */

/**
 * Splits postcard's `bytes` fields, each a length and its contents, off the start of `bytes`.
 * @param {Uint8Array} bytes
 * @param {number} [most]
 * @returns {Uint8Array[]} Those, and then what is left.
 */
function fields(bytes, most = Infinity) {
  const found = [];
  let next = 0;
  while (next < bytes.length && found.length < most) {
    let [length, more] = [0, true];
    for (let weight = 1; more; weight *= 128) {
      length += (bytes[next] & 127) * weight;
      more = bytes[next++] > 127;
    }
    found.push(bytes.subarray(next, (next += length)));
  }
  return [...found, bytes.subarray(next)];
}

/**
 * @param {Uint8Array | undefined} bytes
 * @returns {readonly string[]}
 */
function names(bytes = new Uint8Array()) {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return Object.freeze(
    fields(bytes)
      .slice(0, -1)
      .map((name) => decoder.decode(name)),
  );
}

export class Schema {
  /**
   * @param {Uint8Array} ranges
   * @param {Uint8Array} schema
   * @param {number[]} widths Of the nodes' attributes, the edges' attributes and the edges' weights.
   */
  constructor(ranges, schema, widths) {
    const [columns, edgeColumns, , , rest] = fields(schema, 4);
    this.columns = names(columns);
    this.edgeColumns = names(edgeColumns);
    this.labelsAreIds = rest?.[0] === 1;
    this.neverFlat = (ranges[0] & 1) === 1;
    const ends = new Float32Array(
      ranges.slice(1, ranges.length - ((ranges.length - 1) % 8)).buffer,
    );
    let next = 0;
    this.ranges = widths.map((width) => ends.subarray(next, (next += 2 * width)));
  }

  /**
   * @param {ArrayLike<number>[]} lists In the order of `widths`.
   * @returns {Outlier[]}
   */
  outliers(lists) {
    /** @type {Outlier[]} */
    const found = [];
    for (let kind = 0; kind < lists.length; kind++) {
      const [values, ends] = [lists[kind], this.ranges[kind]];
      const [of, width] = [
        kind === 0 ? /** @type {const} */ ("node") : /** @type {const} */ ("edge"),
        ends.length / 2,
      ];
      for (let index = 0; width > 0 && index * width < values.length; index++) {
        const first = Math.fround(values[index * width]);
        let isFlat = kind === 0 && this.neverFlat;
        for (let place = 0; place < width; place++) {
          const value = Math.fround(values[index * width + place]);
          isFlat &&= value === first;
          if (value < ends[2 * place] || value > ends[2 * place + 1]) {
            const name = [this.columns, this.edgeColumns, ["weight"]][kind][place];
            const column = name ?? `${kind === 0 ? "x" : "edge x"}[${place}]`;
            found.push({ of, index, column, value, range: [ends[2 * place], ends[2 * place + 1]] });
          }
        }
        if (isFlat) found.push({ of, index, column: null, value: first, range: null });
      }
    }
    return found;
  }
}
