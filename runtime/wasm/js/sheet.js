// The named values of a graph's nodes, or of its edges, under the host's rules.

const NUMBER = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

/** @type {(value: unknown) => boolean} */
const isGiven = (value) =>
  value !== undefined && value !== null && (typeof value !== "string" || value.trim() !== "");

/** @type {(value: unknown) => boolean} */
const isNumber = (value) =>
  typeof value === "number" || (typeof value === "string" && NUMBER.test(value));

/**
 * What an id or a label is compared by: `é` is one name however it is composed, and networkx's
 * tuples are told apart by their JSON.
 * @param {unknown} value
 * @returns {string}
 */
export function nameOf(value) {
  if (typeof value === "string") return value.normalize();
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/**
 * @param {unknown} value Such as `true`, 1 or "no". One that is missing is false.
 * @param {string} key
 * @returns {boolean}
 */
export function truthOf(value, key) {
  const text = nameOf(value ?? false);
  if (/^(false|no|f|n|0(\.0+)?)$/i.test(text)) return false;
  if (/^(true|yes|t|y|[1-9]\d{0,14}(\.0+)?)$/i.test(text)) return true;
  throw new Error(`"${key}" must be true or false, and not ${JSON.stringify(value)}`);
}

export class Sheet {
  /**
   * @param {readonly any[]} items
   * @param {"node" | "edge"} noun
   */
  constructor(items, noun) {
    this.items = items;
    this.noun = noun;
    /** @type {Set<string>} Those under which any item has a value. */
    this.keys = new Set();
    for (const item of items) for (const key in item) if (isGiven(item[key])) this.keys.add(key);
  }

  /**
   * Each item's value of `key`, or else of a key that differs only in case; unless none has any.
   * @param {string} key
   * @returns {any[] | undefined}
   */
  values(key) {
    const { items, keys } = this;
    // The getter of a class is not among `keys`.
    const isExact = keys.has(key) || (!(key in {}) && isGiven(items[0]?.[key]));
    const lower = key.toLowerCase();
    const found = isExact ? key : [...keys].sort().find((other) => other.toLowerCase() === lower);
    return found === undefined ? undefined : items.map((item) => item[found]);
  }

  /**
   * @param {string | undefined} own A model's key.
   * @param {string} usual What is read where no item has that.
   * @returns {string}
   */
  either(own, usual) {
    return own && this.values(own) ? own : usual;
  }

  /** @type {(place: number) => string} */
  name(place) {
    return `${this.noun} ${nameOf((this.noun === "node" ? this.items[place].id : null) ?? place)}`;
  }

  /**
   * @param {ReadonlyMap<string, number>} codes Of each label that the model knows.
   * @param {readonly unknown[]} [labels]
   * @returns {Int32Array}
   */
  labels(codes, labels = this.values("label")) {
    const found = new Int32Array(this.items.length);
    for (let place = 0; place < found.length; place++) {
      const label = labels?.[place];
      const code = isGiven(label) ? codes.get(nameOf(label).trim()) : undefined;
      if (code === undefined) {
        const known = [...codes.keys()].slice(0, 20).join(", ") + (codes.size > 20 ? ", …" : "");
        const fault = isGiven(label)
          ? `has the label "${nameOf(label)}", which the model never saw in training (it knows ${known})`
          : `has no "label", and the model reads one of ${known}`;
        throw new Error(`${this.name(place)} ${fault}`);
      }
      found[place] = code;
    }
    return found;
  }

  /**
   * The numbers under `key`, item after item.
   * @param {string} key
   * @param {number} [width] How many the model reads from each. Without it, all need the same count.
   * @returns {Float32Array}
   */
  numbers(key, width) {
    const rows = (this.values(key) ?? this.items.map(() => null)).map((value) =>
      !isGiven(value)
        ? []
        : typeof value === "object" && Symbol.iterator in value
          ? value
          : [value],
    );
    const count = width ?? rows[0]?.length ?? 0;
    const numbers = new Float32Array(count * rows.length);
    rows.forEach((row, place) => {
      if (row.length !== count) {
        const who = width === undefined ? `${this.name(0)} gives` : "the model reads";
        const wanted = count === 1 ? "1 number" : `${count} numbers`;
        throw new Error(
          `${who} ${wanted} from "${key}", but ${this.name(place)} has ${row.length ?? 0}`,
        );
      }
      for (let column = 0; column < count; column++) {
        const value = row[column];
        const number = isNumber(value) || typeof value === "boolean" ? Number(value) : NaN;
        if (!Number.isFinite(Math.fround(number))) {
          throw new Error(
            `${this.name(place)} has a value of "${key}" that is not a number, or is too large`,
          );
        }
        numbers[count * place + column] = number;
      }
    });
    return numbers;
  }

  /** Whether `x` and `y` are the places of the nodes in a picture, as Gephi and d3 keep them. */
  get isLayout() {
    return !!this.values("y") && !!this.values("x")?.every((x) => !isGiven(x) || isNumber(x));
  }

  /**
   * The model's `columns` if the items have any of them, and otherwise `x`.
   * @param {readonly string[]} columns Each is a key, or `key[2]` for an item of a list.
   * @param {number} width
   * @returns {Float32Array}
   */
  attributes(columns, width) {
    const paths = columns.map((name) => {
      const [, key = name, item] = (!this.values(name) && /^(.*)\[(\d+)\]$/s.exec(name)) || [];
      return { name, key, item, values: this.values(key) };
    });
    if (!paths.some(({ values }) => values)) {
      if (this.noun === "edge" || !this.isLayout) return this.numbers("x", width);
      throw new Error(
        '"x" beside "y" is a place in a picture; give attributes as a list, "x": [1]',
      );
    }
    const { length } = this.items;
    const attributes = new Float32Array(width * length);
    paths.forEach(({ name, key, item, values }, column) => {
      const lacks = (/** @type {number} */ place) =>
        new Error(`${this.name(place)} has no "${name}", which the model reads; add it`);
      const gap = values?.findIndex((value) => !isGiven(value)) ?? 0;
      if (gap >= 0) throw lacks(gap);
      const numbers = this.numbers(key, item ? undefined : 1);
      const [count, index] = [numbers.length / length, Number(item ?? 0)];
      // A list of one number is named by its key alone.
      if (item && count <= Math.max(index, 1)) throw lacks(0);
      for (let place = 0; place < length; place++) {
        attributes[width * place + column] = numbers[count * place + index];
      }
    });
    return attributes;
  }
}
