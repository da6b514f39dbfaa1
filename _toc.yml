format: jb-book
root: book/index
parts:
  - caption: Foundations
    numbered: 1
    chapters:
      - file: notebooks/01_data
      - file: notebooks/02_ratings_and_ccc
      - file: notebooks/03_rvm
  - caption: Emotion, 2015
    numbered: 1
    chapters:
      - file: notebooks/04_annotation_delay
      - file: notebooks/05_fusion
      - file: notebooks/06_audio_only
      - file: notebooks/07_challenge_2015
  - caption: Emotion, 2016
    numbered: 1
    chapters:
      - file: notebooks/08_staircase
      - file: notebooks/09_data_selection
      - file: notebooks/10_gender_and_test
  - caption: Depression, 2016
    numbered: 1
    chapters:
      - file: notebooks/11_vocal_tract_coordination
      - file: notebooks/12_token_words
      - file: notebooks/13_depression_fusion
  - caption: Open data, and your own
    numbered: 1
    chapters:
      - file: notebooks/14_green
      - file: notebooks/15_forrest
      - file: notebooks/16_emodb
      - file: notebooks/17_own_corpus
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: notebooks/18_intervals
      - file: notebooks/19_selection_effects
      - file: notebooks/20_future_work
      - file: notebooks/21_recommended_system
      - file: notebooks/22_errata
  - caption: Do the claims hold?
    numbered: 1
    chapters:
      - file: notebooks/23_claims
      - file: notebooks/24_replication
      - file: notebooks/25_reproduction
  - caption: Look-up
    chapters:
      - file: book/paper-index
      - file: book/glossary
      - file: book/teaching
      - file: book/references
  - caption: Manual
    chapters:
      - file: book/manual/commands
      - file: book/manual/check
      - file: book/manual/data
      - file: book/manual/open-data
      - file: book/manual/own-corpus
      - file: book/manual/predict
      - file: book/manual/daic-woz
      - file: book/manual/own-interviews
      - file: book/manual/audio
      - file: book/manual/estimators
      - file: book/manual/systems
      - file: book/manual/choices
      - file: book/manual/performance
      - file: book/manual/api
      - file: book/manual/contributing
