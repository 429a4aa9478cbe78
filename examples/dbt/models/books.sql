-- A view, so it shows each new run at once.
select title, price, _fetched_at as seen_at
from {{ source('bookshop', 'records') }}
