// The reader that the argument names: a page in on each line, and out its Markdown and the CPU seconds.
const { createInterface } = require("node:readline");

const readers = {
  defuddle() {
    // "defuddle/node" is exported only to `import`, which does not look in NODE_PATH.
    const { Defuddle } = require(`${process.env.NODE_PATH}/defuddle/dist/node.js`);
    const { parseHTML } = require("linkedom");
    // Without useAsync: false, it asks other people's APIs for a page that has no text.
    const options = { markdown: true, useAsync: false };
    return async (html, url) => (await Defuddle(parseHTML(html).document, url, options)).content;
  },

  readability() {
    const { Readability } = require("@mozilla/readability");
    const { JSDOM, VirtualConsole } = require("jsdom");
    const Turndown = require("turndown");
    const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced" });
    return async (html, url) => {
      // By default jsdom runs no script and fetches nothing.
      const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
      const markdown = turndown.turndown(new Readability(window.document).parse()?.content ?? "");
      window.close();
      return markdown;
    };
  },
};

async function main() {
  // Standard output is for the replies.
  console.log = console.error;
  const read = readers[process.argv[2]]();
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, url, body } = JSON.parse(line);
    const html = Buffer.from(body, "base64").toString();
    const start = process.cpuUsage();
    const result = await read(html, url);
    const { user, system } = process.cpuUsage(start);
    process.stdout.write(JSON.stringify({ id, cpu: (user + system) / 1e6, result }) + "\n");
  }
}

main();
