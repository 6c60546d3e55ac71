import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { propertyOf } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { MAX_NESTING } from '../limits';
import { lineError } from '../problems';
import { lineNumberAt } from './lines';

/** An element as the parser gives it. Read it with the functions below. */
export type XmlElement = object;

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  alwaysCreateTextNode: true,
  parseTagValue: false,
  processEntities: false,
  removeNSPrefix: true,
  maxNestedTags: MAX_NESTING,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** Gives the document, whose one child is the root element. */
export function parseXml(text: string): XmlElement {
  const doctype = text.search(/<!(DOCTYPE|ENTITY)/i);
  if (doctype !== -1) {
    throw lineError(lineNumberAt(text, doctype), 'XML with a DOCTYPE or entities is not read.');
  }
  checkWellFormed(text);
  try {
    return parser.parse(text.trimStart());
  } catch (error) {
    const isTooDeep = error instanceof Error && /nested/i.test(error.message);
    throw invalid(
      isTooDeep ? `The XML nests more than ${MAX_NESTING} levels deep.` : 'The XML is not valid.',
    );
  }
}

function checkWellFormed(text: string): void {
  // A declaration must come first, but a blanked prompt line may stand above it.
  const start = text.search(/\S/);
  const verdict = XMLValidator.validate(text.slice(start));
  if (verdict === true) return;
  const [, root] = /<([\w:.-]+)/.exec(text.replace(/<!--.*?(-->|$)/gs, '')) ?? [];
  if (!root || !text.includes(`</${root}>`)) {
    const lastLine = lineNumberAt(text, text.trimEnd().length);
    throw lineError(lastLine, 'The XML ends early: the file is cut short.');
  }
  const line = verdict.err.line + lineNumberAt(text, start) - 1;
  throw lineError(line, `The XML is not well formed. ${verdict.err.msg.slice(0, 200)}`);
}

/** Every element at `path` below `element`. */
export function elementsAt(element: XmlElement, ...path: string[]): XmlElement[] {
  return path.reduce(
    (parents, name) => parents.flatMap((parent) => childrenOf(parent, name)),
    [element],
  );
}

function childrenOf(element: XmlElement, name: string): XmlElement[] {
  const children = propertyOf(element, name);
  return Array.isArray(children) ? children : [];
}

export function attributeOf(element: XmlElement, name: string): string | undefined {
  const value = propertyOf(element, `@${name}`);
  return typeof value === 'string' ? value : undefined;
}

export function textOf(element: XmlElement): string {
  return String(propertyOf(element, '#text') ?? '');
}
