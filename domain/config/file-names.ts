/** In order of preference. Apart from the parser, whose packages would slow the start of every command. */
export const CONFIG_FILES = [".assay.yaml", ".assay.yml", ".coderabbit.yaml", ".coderabbit.yml"];
