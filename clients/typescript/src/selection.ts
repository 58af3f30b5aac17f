/** A selection such as `{ id: true, scope: { name: true } }` gives both a query and its type. */

import { InvalidInput } from "./generated/errors.js";

type Item<T> = NonNullable<T> extends readonly (infer Element)[] ? Item<Element> : NonNullable<T>;

type IsScalar<T> = unknown extends T
  ? true
  : Item<T> extends object
    ? string extends keyof Item<T>
      ? true
      : false
    : true;

/** `S`, if it names only fields that `T` has. */
export type Selection<T, S> =
  IsScalar<T> extends true
    ? true
    : object & { [K in keyof S]: K extends keyof Item<T> ? Selection<Item<T>[K], S[K]> : never };

/** What the server answers when `S` is selected from `T`. */
export type Selected<T, S> = S extends true
  ? T
  : T extends readonly (infer Element)[]
    ? Selected<Element, S>[]
    : T extends object
      ? { -readonly [K in keyof S & keyof T]: Selected<T[K], S[K]> }
      : T;

export type Signatures = Record<string, Record<string, string>>;

export function documentFor(
  operation: "query" | "mutation",
  signatures: Signatures,
  field: string,
  variables: object,
  selection: unknown,
): string {
  const names = Object.keys(variables);
  const declared = names.map((name) => {
    const type = signatures[field]?.[name];
    // Ignoring a misspelt `user` or `scope` could publish what was meant to be private.
    if (!type) throw new InvalidInput(`${name}: ${field} has no such argument`, { field: name });
    return `$${name}: ${type}`;
  });
  const passed = names.map((name) => `${name}: $${name}`);
  return `${operation}${listed(declared)} { ${field}${listed(passed)}${printed(selection)} }`;
}

function listed(items: string[]): string {
  return items.length ? `(${items.join(", ")})` : "";
}

function printed(selection: unknown): string {
  if (selection === true) return "";
  const fields = Object.entries(selection as object).map(([name, inner]) => name + printed(inner));
  return ` { ${fields.join(" ")} }`;
}
