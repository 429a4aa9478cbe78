# Every spec in this folder starts from these keys.
airflow:
  timezone: UTC
  retries: 2
  retry_delay: 60
  tags: [example]
