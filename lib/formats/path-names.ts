const EXTENSIONS = /(\.(xml|txt|conf|ini|json|csv|tsv|xlsx|out|log|gz|tgz|tar|zip))+$/i;

/** Words that say what a file holds, and so are no part of a host's name. */
const WORD =
  '(?:virsh|capabilities|caps|lscpu(?:[-_. ][pe])?|numactl(?:[-_. ]h)?|nova(?:[-_. ](?:compute|conf))?|' +
  'dumpxml|openstack|resource|provider|inventory|traits?|list)';
const LEADING_WORDS = new RegExp(`^(?:${WORD}(?:[-_. ]+|$))+`, 'i');
const TRAILING_WORD = new RegExp(`[-_. ]${WORD}$`, 'i');

const PLAIN_FOLDERS = /^(\.{0,2}|etc|nova|nova\.conf\.d|libvirt|qemu|domains)$/i;

/** No name is longer, and it bounds the work of the patterns above. */
const MAX_NAME_LENGTH = 300;

export interface PathNames {
  /** What is left of the file's own name: `cmp-01` of `cmp-01.caps.xml`. May be empty. */
  stem: string;
  /** The nearest first. */
  folders: string[];
}

/** The parts of a path that may name the host that a file is from. */
export function pathNamesOf(path: string): PathNames {
  const [file = '', ...folders] = path
    .split('/')
    .reverse()
    .map((part) => part.slice(0, MAX_NAME_LENGTH));
  let stem = file.replace(EXTENSIONS, '').replace(LEADING_WORDS, '');
  while (TRAILING_WORD.test(stem)) stem = stem.replace(TRAILING_WORD, '');
  return {
    stem,
    folders: folders
      .filter((folder) => !PLAIN_FOLDERS.test(folder))
      .map((folder) => folder.replace(EXTENSIONS, '')),
  };
}
