// Where the large parts come from: the file itself, or the server of `arena view`. Each is decoded on first use.

const LIVE = "live" in document.documentElement.dataset;

async function readBlob(name) {
  if (LIVE) {
    const response = await fetch(name);
    if (!response.ok) throw new Error(await response.text());
    return response.blob();
  }
  const text = atob(document.getElementById(name).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Blob([bytes]);
}

function gunzip(blob) {
  return new Response(blob.stream().pipeThrough(new DecompressionStream("gzip")));
}

async function readPack(key) {
  const pack = await readBlob(`pack/${key}`);
  const end = 4 + new DataView(await pack.slice(0, 4).arrayBuffer()).getUint32(0);
  return { ...(await gunzip(pack.slice(4, end)).json()), pictures: pack.slice(end) };
}

let chartingLibrary;

function loadChartingLibrary() {
  chartingLibrary ??= (async () => {
    const code = new Blob([await gunzip(await readBlob("charts")).blob()], { type: "text/javascript;charset=utf-8" });
    await new Promise((onload, onerror) =>
      document.head.append(element("script", { src: URL.createObjectURL(code), onload, onerror })),
    );
  })();
  return chartingLibrary;
}
