import { ensureBuilt, noteInstalled } from './steps.mjs';

// npm runs this after every install, and twice for an install from a git URL.
if (!process.env.HEADROOM_SKIP_BUILD) {
  ensureBuilt();
  if (['install', 'ci'].includes(process.env.npm_command ?? '')) noteInstalled();
}
