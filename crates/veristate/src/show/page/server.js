// Asks the program that serves this page.

const token = new URLSearchParams(location.search).get("token") ?? "";

/**
 * Posts `question`, if there is one. A refusal is thrown, with the server's words.
 * @param {string} path
 * @param {object} [question]
 * @returns {Promise<any>}
 */
export async function ask(path, question) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
  const response = await fetch(`/${path}?token=${encodeURIComponent(token)}`, question && posting);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {unknown} error */
export function reason(error) {
  if (error instanceof TypeError) return "`veristate serve` does not answer";
  return error instanceof Error ? error.message : String(error);
}
