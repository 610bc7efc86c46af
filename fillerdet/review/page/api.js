export async function request(path, posted) {
  const options = posted && { method: "POST", body: JSON.stringify(posted) };
  const response = await fetch(path, options).catch(() => {
    throw new Error("fillerdet review is no longer running");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export const json = async (path, posted) => (await request(path, posted)).json();

export const sound = async (path, start, end) => (await request(`${path}?start=${start}&end=${end}`)).blob();

export function download(path) {
  Object.assign(document.createElement("a"), { href: path, download: "" }).click();
}
