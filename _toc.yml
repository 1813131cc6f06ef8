format: jb-book
root: book/index
parts:
  - caption: At a glance
    chapters:
      - file: book/scorecard
      - file: book/figures
  - caption: Self-exploration
    chapters:
      - file: book/self-exploration/mouth
      - file: book/self-exploration/self-supervised
      - file: book/self-exploration/reinforcement
      - file: book/self-exploration/comparisons
      - file: book/self-exploration/factors
      - file: book/self-exploration/audit
  - caption: Social attention
    chapters:
      - file: book/social-attention/room
      - file: book/social-attention/attention
      - file: book/social-attention/architecture
      - file: book/social-attention/curiosity
      - file: book/social-attention/diagnosis
      - file: book/social-attention/robustness
      - file: book/social-attention/published-scale
  - caption: Beyond the papers
    chapters:
      - file: book/beyond/groups
      - file: book/beyond/stimulus-search
      - file: book/beyond/intervention
      - file: book/beyond/identifiability
      - file: book/beyond/planning
      - file: book/beyond/your-data
      - file: book/beyond/your-model
      - file: book/beyond/your-ages
  - caption: Guide
    chapters:
      - file: book/guide/running
      - file: book/guide/parameters
      - file: book/guide/reproducibility
      - file: book/guide/recordings
      - file: book/guide/fitting
      - file: book/guide/extending
      - file: book/guide/analysing
      - file: book/guide/saving
      - file: book/guide/observers
      - file: book/guide/clusters
      - file: book/guide/speed
      - file: book/guide/limits
      - file: book/guide/developing
  - caption: Reference
    chapters:
      - file: book/misprints
      - file: book/class
      - file: book/glossary
      - file: book/bibliography
      - file: book/api/index
        sections:
          - file: book/api/results
          - file: book/api/pacifier
          - file: book/api/attention
          - file: book/api/recordings
          - file: book/api/core
