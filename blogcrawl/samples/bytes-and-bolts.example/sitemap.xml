<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://bytes-and-bolts.example/</loc><lastmod>2026-04-02</lastmod></url>
<url><loc>https://bytes-and-bolts.example/tags/workshop/</loc><lastmod>2026-04-02</lastmod></url>
<url><loc>https://bytes-and-bolts.example/posts/replace-a-file-atomically/</loc><lastmod>2026-04-02</lastmod></url>
<url><loc>https://bytes-and-bolts.example/posts/debouncing-a-doorbell/</loc><lastmod>2026-02-21</lastmod></url>
<url><loc>https://bytes-and-bolts.example/posts/a-backup-is-a-restore/</loc><lastmod>2026-01-09</lastmod></url>
</urlset>
