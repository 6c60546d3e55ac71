import { parseDocument } from 'yaml';
import { propertyOf } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { lineError } from '../problems';
import { lineNumberAt } from '../text/lines';
import type { Settings } from './settings';

export function isCloudsYaml(text: string): boolean {
  const isJson = /^\s*\{\s*"/.test(text);
  return isJson || /^[ \t]*["']?clouds["']?[ \t]*:/m.test(text);
}

/** The settings of each cloud in the file, by its name. */
export function readCloudsYaml(text: string): Map<string, Settings> {
  const clouds = entriesOf(propertyOf(parseYaml(text), 'clouds'));
  if (clouds.length === 0) throw invalid('The file lists no cloud under "clouds:".');
  return new Map(clouds.map(([name, cloud]) => [name, settingsOf(cloud)]));
}

/** The parser's own messages are not passed on, since they quote the file. */
function parseYaml(text: string): unknown {
  // Every value stays text, so that a password such as 007 or 1e3 is kept as it was typed.
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    prettyErrors: false,
  });
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) {
    const advice =
      problem.code === 'DUPLICATE_KEY'
        ? 'a key is given twice.'
        : 'this is not valid YAML. Indent with spaces, and put quotes around a value with symbols.';
    throw lineError(lineNumberAt(text, problem.pos[0]), advice);
  }
  try {
    return document.toJS({ maxAliasCount: 1000 });
  } catch {
    throw invalid('An alias (*name) cannot be resolved. Put quotes around a value with symbols.');
  }
}

function entriesOf(value: unknown): [string, unknown][] {
  const isMapping = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isMapping ? Object.entries(value) : [];
}

function settingsOf(cloud: unknown): Settings {
  const settings: Settings = new Map();
  addSettings(settings, cloud);
  // A cloud may list its regions in place of naming one. As for the CLI, the first is meant.
  const listed = propertyOf(cloud, 'regions');
  const regions: unknown[] = Array.isArray(listed) ? listed : [];
  const first = nameOfRegion(regions[0]);
  if (typeof first === 'string' && !settings.has('region_name')) {
    settings.set('region_name', { key: 'regions', value: first });
  }
  // A region's own values win over the cloud's.
  const region = regions.find((each) => nameOfRegion(each) === settings.get('region_name')?.value);
  addSettings(settings, propertyOf(region, 'values'));
  return settings;
}

function nameOfRegion(region: unknown): unknown {
  return propertyOf(region, 'name') ?? region;
}

function addSettings(settings: Settings, source: unknown): void {
  for (const [key, value] of [...entriesOf(source), ...entriesOf(propertyOf(source, 'auth'))]) {
    if (typeof value !== 'string' || value === '') continue;
    settings.set(key.replaceAll('-', '_'), { key, value });
  }
}
