import { readSnapshot } from '@/lib/formats/snapshot-file';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { button, expect, main } from './fixtures';

// Steps that the tests of connected clusters share.

/** Presses a button, and then the same in the question that it asks. */
export async function pressAndConfirm(page, name, scope = main(page)) {
  await button(scope, name).click();
  await button(page.getByRole('alertdialog'), name).click();
}

async function syncStatus(page, cluster) {
  return (await page.request.get(`/api/clusters/${cluster}/sync`)).json();
}

/** Presses "Sync now" and waits for a sync that began after it. Gives its error, or null. */
export async function syncNow(page, cluster) {
  await expect(button(page, 'Sync now')).toBeEnabled();
  const answered = page.waitForResponse((response) => response.request().method() === 'POST');
  await button(page, 'Sync now').click();
  await answered;
  await expect.poll(async () => (await syncStatus(page, cluster)).progress).toBeNull();
  return (await syncStatus(page, cluster)).error;
}

/** What the server holds now, by way of its export. */
export async function stateOf(page, cluster) {
  const response = await page.request.get(`/clusters/${cluster}/snapshot`);
  return new ClusterState(readSnapshot(await response.json()));
}

/** Keeps the text of every response to the page, so that a test can look for secrets in it. */
export async function recordResponses(page) {
  const texts = [];
  await page.route('**/*', async (route) => {
    if (route.request().url().includes('/_next/static/')) return route.continue();
    const response = await route.fetch({ maxRedirects: 0 });
    texts.push(JSON.stringify(response.headers()) + (await response.text()));
    await route.fulfill({ response });
  });
  return texts;
}
