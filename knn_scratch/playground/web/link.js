// A scene as the end of a link: its JSON, compressed, in the base 64 that addresses allow.

export const SCENE_MARK = "#scene=";

export async function encodeScene(scene) {
  const packed = new Blob([JSON.stringify(scene)])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return SCENE_MARK + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Return the scene in `hash`, or null if it is damaged. Python checks what the scene holds. */
export async function decodeScene(hash) {
  try {
    const base64 = hash.slice(SCENE_MARK.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return await new Response(text).json();
  } catch {
    return null;
  }
}
