/** Null leaves an attribute or an element out. */
type Attributes = Record<string, string | number | null>;

export interface XmlNode {
  name: string;
  attributes: Attributes;
  content: string | XmlNode[];
}

const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&apos;',
};

export function element(
  name: string,
  attributes: Attributes,
  children: (XmlNode | null)[] = [],
): XmlNode {
  return { name, attributes, content: children.filter((child) => child !== null) };
}

/** An element that holds a value, or nothing where there is no value. */
export function leaf(
  name: string,
  value: string | number | null,
  attributes: Attributes = {},
): XmlNode | null {
  return value === null ? null : { name, attributes, content: String(value) };
}

/** An element that only groups others, or nothing where there are none. */
export function group(name: string, children: (XmlNode | null)[]): XmlNode | null {
  return children.some((child) => child !== null) ? element(name, {}, children) : null;
}

export function writeXml({ name, attributes, content }: XmlNode, indent = ''): string {
  const pairs = Object.entries(attributes)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => ` ${key}='${escapeText(String(value))}'`);
  const opening = `${indent}<${name}${pairs.join('')}`;
  if (typeof content === 'string') return `${opening}>${escapeText(content)}</${name}>\n`;
  if (content.length === 0) return `${opening}/>\n`;
  const children = content.map((child) => writeXml(child, `${indent}  `));
  return `${opening}>\n${children.join('')}${indent}</${name}>\n`;
}

function escapeText(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ESCAPES[character] ?? character);
}
