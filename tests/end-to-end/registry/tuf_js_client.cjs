// node tuf_js_client.cjs MODULES URL ROOT WORK TARGET: verifies one target with tuf-js, and prints it with the
// signed `custom` member of the targets role.
const fs = require('node:fs');
const path = require('node:path');

const [modules, url, root, work, target] = process.argv.slice(2);
const { Updater } = require(require.resolve('tuf-js', { paths: [modules] }));

async function main() {
  fs.mkdirSync(work, { recursive: true });
  fs.copyFileSync(root, path.join(work, 'root.json'));
  const updater = new Updater({
    metadataDir: work,
    metadataBaseUrl: `${url}/metadata`,
    targetDir: work,
    targetBaseUrl: `${url}/targets`,
  });
  await updater.refresh();
  const read = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));
  const document = read(await updater.downloadTarget(await updater.getTargetInfo(target)));
  console.log(JSON.stringify({ document, custom: read(path.join(work, 'targets.json')).signed.custom }));
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
