import assert from "node:assert/strict";
import { test } from "node:test";

import { HttpTransport } from "../../../assets/player/transports/http.js";
import { ConnectionError } from "../../../assets/player/transports/transport.js";

const transport = new HttpTransport(new URL("http://localhost/course/lab/"));

/** Mock `fetch`, and return the list to which it appends each request. */
function mockFetch(context, createResponse) {
  const requests = [];
  context.mock.method(globalThis, "fetch", async (url, { body }) => {
    requests.push({ url: url.href, body: JSON.parse(body) });
    return createResponse();
  });
  return requests;
}

test("a prefetch sends query diffs, and decodes batches that arrive byte by byte", async (context) => {
  const batches = [
    { lines: ["γ", "a"], frames: [{ lines: [0, 1], changes: { step: "3", "pi.0": null }, lastStep: 3 }] },
    { lines: ["b"], frames: [{ lines: [0, 2], changes: {}, lastStep: 4 }] },
  ];
  const bytes = new TextEncoder().encode(batches.map((batch) => `${JSON.stringify(batch)}\n`).join(""));
  const requests = mockFetch(context, () => new Response(ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte)))));
  const queries = [{ gamma: "1", "pi.0": "1" }, { gamma: "0" }];
  const frames = (await Array.fromAsync(transport.fetchFrames("mdp", queries, "prefetch"))).flat();
  assert.deepEqual(requests, [
    {
      url: "http://localhost/course/lab/frames",
      body: { lesson: "mdp", query: queries[0], priority: "prefetch", prefetch: [{}, { gamma: "0", "pi.0": null }] },
    },
  ]);
  assert.deepEqual(frames.map(({ lines, query, lastStep }) => [lines, query, lastStep]), [
    [["γ", "a"], { gamma: "1", step: "3" }, 3],
    [["γ", "b"], { gamma: "0" }, 4],
  ]);
});

test("fetchFile returns the content under the server's file name", async (context) => {
  const requests = mockFetch(context, () => new Response("a,b", { headers: { "X-File-Name": "mdp.csv" } }));
  const file = await transport.fetchFile("mdp", { gamma: "1" }, "export.csv", new AbortController().signal);
  assert.deepEqual(requests[0].body, { lesson: "mdp", query: { gamma: "1" }, kind: "export.csv" });
  assert.deepEqual([file.name, await file.text()], ["mdp.csv", "a,b"]);
});

for (const [description, createResponse, errorClass, message] of [
  ["an error message", () => Response.json({ error: "Invalid γ." }, { status: 400 }), Error, "Invalid γ."],
  ["status 404", () => new Response("", { status: 404 }), Error, "The server answered 404."],
  ["status 502", () => new Response("", { status: 502 }), ConnectionError, "The server answered 502."],
  ["a network failure", () => Promise.reject(new TypeError()), ConnectionError, "The server is not answering."],
  [
    "an interrupted body",
    () => new Response(new ReadableStream({ pull: (controller) => controller.error(new TypeError()) })),
    ConnectionError,
    "The server is not answering.",
  ],
]) {
  test(`${description} rejects with ${errorClass.name}`, async (context) => {
    mockFetch(context, createResponse);
    await assert.rejects(Array.fromAsync(transport.fetchFrames("mdp", [{}], "interactive")), { constructor: errorClass, message });
  });
}
