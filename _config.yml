title: How infants learn to explore
author: the infantlib contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.*, _build, build, dist, "**.ipynb_checkpoints"]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: "off" # infantbook.publishing runs them, through papermill
  stderr_output: remove # and sends their progress bars and warnings to the terminal

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  extra_extensions: [sphinx-mathjax-offline, infantbook.publishing]
  config:
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    bibtex_reference_style: author_year
    html_context: { default_mode: auto }
    html_css_files: [book.css]
    html_favicon: book/_static/icon.svg
    html_show_copyright: false
    html_static_path: [book/_static]
    html_theme_options:
      navbar_persistent: []
      use_fullscreen_button: false
    html_use_index: false
    html_domain_indices: false
    include_patterns: [book/**]
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_render_markdown_format: myst
    python_use_unqualified_type_names: true
    suppress_warnings: [mystnb.unknown_mime_type] # Plotly's own type, which is there for JupyterLab
    templates_path: [book/_templates]
    toc_object_entries: false
