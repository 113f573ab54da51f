"""Operations on the results of crawls: export, deduplication, status reports and removal."""
