# It checks the whole checkout, since a diagram may include or import the file that has changed.
- id: veristate
  name: veristate
  description: Checks the state diagrams of a repository for deadlocks and broken requirements
  language: python
  entry: veristate check
  args: [.]
  pass_filenames: false
  files: (?i)\.(vsm|i?puml|plantuml|pu|wsd|mmd|mermaid|md|markdown|mdx|mkd|qmd|adoc|asciidoc|xmi|uml|xml|mdxml|emx|mdzip|zargo|mdj|txt)$
