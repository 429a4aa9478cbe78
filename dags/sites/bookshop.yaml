# A made-up shop's catalogue. All of its columns are learned: the spec says only where the pages are.
name: bookshop
fetch:
  files: bookshop/
  # A live site would have, instead:
  # http: {start: https://bookshop.example/catalogue/, next: auto}
schedule: "@daily"
