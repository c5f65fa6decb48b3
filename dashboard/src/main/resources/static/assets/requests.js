// Requests that a page makes by itself.

/** Fetches, and shows the banner while the dashboard does not answer. Null if it did not. */
export async function load(url, options) {
  const response = await fetch(url, { signal: AbortSignal.timeout(10_000), ...options }).catch(() => null);
  // Only the login page is ever redirected to: the session has ended.
  if (response?.redirected || response?.status === 401) {
    location.reload();
    return null;
  }
  document.getElementById("offline").hidden = Boolean(response?.ok);
  return response?.ok ? response : null;
}

/** Runs a task again and again while the page is in sight, never two at once. */
export function repeat(task, pauseMillis) {
  setTimeout(async () => {
    try {
      if (!document.hidden) await task();
    } finally {
      repeat(task, pauseMillis);
    }
  }, pauseMillis);
}
