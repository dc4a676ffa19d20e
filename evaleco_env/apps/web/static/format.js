// Numbers and names as people read them. A missing number is a dash.

export const MISSING = "–";

const orMissing =
  (write) =>
  (value, ...rest) =>
    Number.isFinite(value) ? write(value, ...rest) : MISSING;

/** decimal(-0.1234) is "−0.12". What rounds to zero has no sign. */
export const decimal = orMissing((value, digits = 2) => {
  const size = Math.abs(value).toFixed(digits);
  return value < 0 && Number(size) > 0 ? `−${size}` : size;
});

/** signed(0.1234) is "+0.12". */
export const signed = orMissing((value, digits = 2) => {
  const text = decimal(value, digits);
  return Number(text) > 0 ? `+${text}` : text;
});

/** percent(0.1234) is "12%". */
export const percent = orMissing((value, digits = 0) => `${decimal(100 * value, digits)}%`);

const DOLLARS = { style: "currency", currency: "USD", notation: "compact", maximumSignificantDigits: 3 };
let dollars; // made when first needed: a page's first use of Intl loads its locale data, which is slow

/** money(1234e6) is "$1.23B". */
export const money = orMissing((value) => (dollars ??= new Intl.NumberFormat("en-US", DOLLARS)).format(value));

/** By a measure's unit: how a value is written, and how a mark on an axis is. */
export const FORMATS = {
  percent: (value) => percent(value, 1),
  index: (value) => decimal(value, 3),
  signed: (value) => signed(value, 3),
  count: (value) => decimal(value, Number.isInteger(value) ? 0 : 1),
  money,
};
const trimmed = (text) => text.replace(/\.?0+(%?)$/, "$1");
const tick = (value) => trimmed(decimal(value, 4));
export const TICK_FORMATS = { percent: (value) => trimmed(percent(value, 2)), index: tick, signed: tick, count: tick, money };

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** count(2, "run") is "2 runs". */
export const count = (number, one, many = `${one}s`) =>
  `${String(number).replace(/\B(?=(\d{3})+$)/g, ",")} ${number === 1 ? one : many}`;

/** words("private_only") is "Private only". */
export const words = (key) =>
  String(key)
    .replaceAll("_", " ")
    .replace(/^./, (first) => first.toUpperCase());

/** The text, cut to at most `length` characters with an ellipsis. */
export function shortened(text, length) {
  const characters = [...String(text)];
  return characters.length <= length
    ? characters.join("")
    : `${characters
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`;
}
