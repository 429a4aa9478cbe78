-- Gains a row for each run that dbt has seen.
{{ config(materialized='incremental', unique_key='run_id') }}

select _run_id as run_id, min(_fetched_at) as seen_at, count(*) as books, sum(price) as total
from {{ source('bookshop', 'records') }}
group by _run_id
