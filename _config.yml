title: affectlib
author: The affectlib developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, "notebooks/*.py", ".*"]

# `affectlib build` executes the notebooks with papermill before they are rendered.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

bibtex_bibfiles: [book/references.bib]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions:
    companion: book/_ext
  config:
    language: en
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    html_static_path: [book/_static]
    html_css_files: [book.css, affectlib.css]
    html_js_files: [download.js]
    templates_path: [book/_templates]
    mathjax_path: mathjax/tex-svg-full.js
    html_context:
      default_mode: auto  # left unset, the theme logs an error on a first visit
      look_up:  # the links in every page's header
        - [Ledger, notebooks/23_claims]
        - [Papers, book/paper-index]
        - [Glossary, book/glossary]
    html_theme_options:
      navbar_persistent: []  # or there are two search boxes
      article_header_start: [toggle-primary-sidebar.html, look-up.html]
      use_fullscreen_button: false  # a phone needs its room for the links
      search_bar_text: Search this book
      home_page_in_toc: true
    autodoc_typehints: none  # the docstrings give types, with shapes and units
    autodoc_member_order: bysource
    autodoc_inherit_docstrings: false  # scikit-learn's link to its own manual
    autodoc_default_options:
      members: true
      inherited-members: object, tuple, dict, list, BaseException, OSError  # all but theirs
    toc_object_entries_show_parents: hide
    nitpick_ignore_regex:  # types are prose, and other packages' manuals are not at hand
      - ["py:.*", '(?!affectlib\.).*']
    napoleon_google_docstring: false
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_use_ivar: true
    strip_signature_backslash: true  # or attributes such as coef_ lose their underscore
