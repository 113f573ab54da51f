// Requests to the server. Each action is a method of Workspace.

export class ConflictError extends Error {}

export async function sendRequest(action, parameters = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(parameters) };
  const response = await fetch(action, options).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error("This session has ended. Run blogcrawl annotate again: the URL that it prints restores your labels.");
  }
  if (!response.ok) throw new (response.status === 409 ? ConflictError : Error)(await response.text());
  return response.json();
}
