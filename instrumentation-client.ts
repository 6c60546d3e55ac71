import { setNonce } from 'get-nonce';

/* Runs in the browser before the page does, and makes libraries keep to the content security policy. */

// A dialog adds a style element that stops the page behind it from scrolling.
setNonce(document.querySelector<HTMLScriptElement>('script[nonce]')?.nonce ?? '');

// Otherwise zod tries `eval`. Importing it to say so would put it on every page.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
