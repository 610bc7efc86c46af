// What goes with every request: the export whose plan the review shows, or the tab that rates.
export const context = {};

export async function request(path, posted) {
  const options = posted && { method: "POST", body: JSON.stringify(posted) };
  const address = `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(context)}`;
  const response = await fetch(address, options).catch(() => {
    throw new Error("fillerdet review is no longer running, so nothing more is decided. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const json = async (path, posted) => (await request(path, posted)).json();

export const sound = async (path, query) => (await request(`${path}?${new URLSearchParams(query)}`)).blob();

export function download(path) {
  Object.assign(document.createElement("a"), { href: path, download: "" }).click();
}
