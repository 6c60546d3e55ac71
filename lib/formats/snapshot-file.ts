export { readSnapshot } from './snapshot/read';
export { writeSnapshot } from './snapshot/write';
