import { posix } from "node:path";

const words = (list: string) => new Set(list.trim().split(/\s+/));

const LOCK_FILES = words(`
  package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
  Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock
  conda-lock.yml mix.lock pubspec.lock Podfile.lock Package.resolved packages.lock.json paket.lock gradle.lockfile
  flake.lock .terraform.lock.hcl Chart.lock MODULE.bazel.lock renv.lock stack.yaml.lock`);

const BINARY_EXTENSIONS = words(`
  png jpg jpeg gif webp avif heic bmp ico icns tif tiff psd xcf sketch
  mp3 mp4 m4a mov avi mkv webm ogg oga ogv opus wav flac aac woff woff2 ttf ttc otf eot
  pdf doc docx xls xlsx ppt pptx odt ods odp epub zip gz tgz bz2 xz zst br lz4 7z rar tar jar war aar apk whl nupkg
  exe dll so dylib a o lib class pyc wasm mo sqlite sqlite3 parquet avro orc npy npz h5 onnx safetensors glb der p12 jks`);

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(posix.basename(path));
}

/** A name is not proof: the caller must also have seen that the content is not text. */
export function hasBinaryExtension(path: string): boolean {
  return BINARY_EXTENSIONS.has(posix.extname(path).slice(1).toLowerCase());
}
