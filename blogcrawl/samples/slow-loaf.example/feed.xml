<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
<channel>
<title>Slow Loaf</title>
<link>https://slow-loaf.example/</link>
<description>Bread, without hurry</description>
<item>
<title>Why my rye was gummy</title>
<link>https://slow-loaf.example/why-my-rye-was-gummy/</link>
<pubDate>Sat, 14 Mar 2026 09:00:00 +0000</pubDate>
<description>For a month every rye loaf I baked had a wet grey stripe above the bottom crust.</description>
</item>
<item>
<title>A starter that survives holidays</title>
<link>https://slow-loaf.example/a-starter-that-survives-holidays/</link>
<pubDate>Sun, 08 Feb 2026 09:00:00 +0000</pubDate>
<description>A sourdough starter does not need a sitter.</description>
</item>
<item>
<title>Flatbread: twenty minutes, one pan</title>
<link>https://slow-loaf.example/flatbread-twenty-minutes-one-pan/</link>
<pubDate>Sat, 17 Jan 2026 09:00:00 +0000</pubDate>
<description>This is the bread for evenings when the soup is already hot and the bread bin turns out to be empty.</description>
</item>
</channel>
</rss>
