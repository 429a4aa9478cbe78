# The same shop's page for each book. A few examples choose the columns, and each run is merged into the table.
name: book_pages
fetch:
  files: book_pages/
schedule: "@weekly"
fields:
  code: {examples: [DP-1001, DP-1005], required: true}
  title: {examples: [Frankenstein, Middlemarch], required: true}
  authors: {examples: [[George Grossmith, Weedon Grossmith], Jane Austen]}
  year: {examples: [1813, 1851]}
  price: {examples: ["£8.25", "£14.95"], type: money, min: 1}
publish: {mode: merge, key: [code]}
