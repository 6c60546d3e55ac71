/**
 * oslo.config reads nova.conf, then the service's own file, then the files of a `.d` folder by name,
 * and the last to set an option wins (`oslo_config/cfg.py`, `find_config_files`). Such files are
 * also known by a number before their names. Of any other two we cannot tell which Nova reads.
 */
const LATER_FILES = [/(^|\/)nova-(compute|scheduler)\.conf$/, /(\.d\/|(^|\/)\d+[-_])[^/]*\.conf$/];

function rankOf(file: string): number {
  return LATER_FILES.findLastIndex((pattern) => pattern.test(file));
}

export function isOverride(file: string): boolean {
  return rankOf(file) >= 0;
}

export function inLoadingOrder<Each extends { file: string }>(files: Each[]): Each[] {
  const byName = (a: Each, b: Each) => Number(a.file > b.file) - Number(a.file < b.file);
  return files.toSorted(
    (a, b) => rankOf(a.file) - rankOf(b.file) || (isOverride(a.file) ? byName(a, b) : 0),
  );
}
