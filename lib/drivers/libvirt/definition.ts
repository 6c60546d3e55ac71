import { DOMParser, type Element, onErrorStopParsing, XMLSerializer } from '@xmldom/xmldom';
import { type DomainReport, enabledVcpus, readDomain } from '@/lib/formats/domain/read';
import { elementsAt, parseXml } from '@/lib/formats/text/xml';
import { itemAt } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';

type Attributes = Record<string, string | number | null>;

/** A domain's own XML. Whatever is not edited stays as it was. */
export class Definition {
  private readonly root: Element;

  constructor(xml: string) {
    const parser = new DOMParser({ onError: onErrorStopParsing });
    const root = parser.parseFromString(xml.trim(), 'text/xml').documentElement;
    if (root?.tagName !== 'domain') throw invalid('virsh printed no domain.');
    this.root = root;
  }

  toString(): string {
    return xmlOf(this.root);
  }

  /** Its pins and bindings, and the ids of the vCPUs that are plugged in. */
  report(): DomainReport & { vcpuIds: number[] } {
    const document = parseXml(this.toString());
    const report = readDomain(document);
    if (!report) throw invalid('virsh printed no domain.');
    return { ...report, vcpuIds: enabledVcpus(itemAt(elementsAt(document, 'domain'), 0)) };
  }

  /** The elements at a path such as `cputune/vcpupin`. */
  all(path: string, below = this.root): Element[] {
    const childrenOf = (parent: Element, name: string) =>
      Array.from(parent.childNodes).filter((child): child is Element => child.nodeName === name);
    return path
      .split('/')
      .reduce((parents, name) => parents.flatMap((parent) => childrenOf(parent, name)), [below]);
  }

  text(path: string): string | undefined {
    return this.all(path)[0]?.textContent?.trim();
  }

  attribute(path: string, name: string, below = this.root): string | undefined {
    return this.all(path, below)[0]?.getAttribute(name) ?? undefined;
  }

  remove(path: string, below = this.root): void {
    for (const element of this.all(path, below)) element.parentNode?.removeChild(element);
  }

  /** Changes the element at a path, which is made if there is none. Null removes an attribute. */
  set(path: string, attributes: Attributes, text?: string | number, below = this.root): Element {
    const element = this.all(path, below)[0] ?? this.add(path, {}, below);
    setAttributes(element, attributes);
    if (text !== undefined) element.textContent = String(text);
    return element;
  }

  add(
    path: string,
    attributes: Attributes,
    below = this.root,
    namespace: string | null = null,
  ): Element {
    const names = path.split('/');
    const element = this.document().createElementNS(namespace, itemAt(names, names.length - 1));
    setAttributes(element, attributes);
    const parent =
      names.length > 1 ? this.set(names.slice(0, -1).join('/'), {}, undefined, below) : below;
    parent.appendChild(element);
    return element;
  }

  private document() {
    const { ownerDocument } = this.root;
    if (!ownerDocument) throw new Error('The domain is in no document.');
    return ownerDocument;
  }
}

export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

function xmlOf(element: Element): string {
  return new XMLSerializer().serializeToString(element);
}
