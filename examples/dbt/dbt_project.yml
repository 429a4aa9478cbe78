name: bookshop_prices
profile: bookshop_prices
flags:
  send_anonymous_usage_stats: false
