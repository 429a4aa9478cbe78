bookshop_prices:
  target: local
  outputs:
    local:
      type: duckdb
      path: analytics.duckdb
