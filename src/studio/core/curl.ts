import { companionsOf, type Job, requestText } from './api';
import { usesToken } from './transport';

function shellWord(text: string): string {
  if (/^[\w@=./:-]+$/.test(text)) return text;
  // A terminal acts on pasted control characters even between quotes. A newline is safe, and $() would drop it.
  const printed = (control: string): string => {
    const octal = [...new TextEncoder().encode(control)].map((byte) => `\\${byte.toString(8)}`);
    return `'"$(printf '${octal.join('')}')"'`;
  };
  return `'${text.replaceAll("'", "'\\''").replace(/(?!\n)\p{Cc}/gu, printed)}'`;
}

/** Inside a form field curl has quoting of its own, without which `;` and `,` end a path. */
function formPath(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `"${path.replace(/["\\]/g, '\\$&')}"`;
}

/** A POSIX shell command that uploads the job's files and saves the result as `outputName`. */
export function curlCommand(job: Job, format: string, outputName: string): string {
  const parts = new Map<string, { name: string; id: string }>();
  const request = requestText(job, format, (model) => {
    if (model instanceof File) throw new Error('A download cites only stored meshes.');
    // The sample character is made by the build, so no folder of the source holds it.
    if (model.isSample && model.format !== 'obj') return model.id;
    const path = `${model.isSample ? 'api/examples/meshes' : '.'}/${model.fileName}`;
    const part = parts.get(path) ?? { name: `file${parts.size + 1}`, id: model.id };
    parts.set(path, part);
    // One folder cannot hold two files of one name, so the second is taken from the store.
    return part.id === model.id ? `@${part.name}` : model.id;
  });
  const lines = [
    `curl --fail-with-body --globoff ${shellWord(new URL(`v1/${job.operation}`, document.baseURI).href)}`,
    ...(usesToken() ? ['-H "Authorization: Bearer $FACEWARP_TOKEN"'] : []),
    ...[...parts].map(([path, { name }]) => `-F ${shellWord(`${name}=@${formPath(path)}`)}`),
    ...companionsOf(job, format).map(
      ({ name }, index) => `-F ${shellWord(`linked${index + 1}=@${formPath(`./${name}`)}`)}`,
    ),
    // Painted strokes soon outgrow the longest argument that a program can be given.
    `-o ${shellWord(`./${outputName}`)} -F 'request=<-' <<'JSON'`,
  ];
  return `${lines.join(' \\\n  ')}\n${request}\nJSON\n`;
}
