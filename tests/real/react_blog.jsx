// A client-rendered blog. Its server sends the same empty page for every path.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useParams } from "react-router";

function useJson(url) {
  const [value, setValue] = useState();
  useEffect(() => void fetch(url).then((response) => response.json()).then(setValue), [url]);
  return value;
}

function Index() {
  const posts = useJson("/api/posts.json");
  if (!posts) return <p>Loading</p>;
  return <ul>{posts.map(({ path, title }) => <li key={path}><Link to={path}>{title}</Link></li>)}</ul>;
}

function Post() {
  const post = useJson(`/api/${useParams().slug}.json`);
  if (!post) return <p>Loading</p>;
  return (
    <article>
      <title>{`${post.title} | Field notes`}</title>
      <h1>{post.title}</h1>
      <time dateTime={post.date}>{post.date}</time>
      <img src="/cover.png" alt="" />
      <div className="body">{post.paragraphs.map((text) => <p key={text}>{text}</p>)}</div>
    </article>
  );
}

createRoot(document.getElementById("root")).render(
  <BrowserRouter>
    <nav><Link to="/">Field notes</Link></nav>
    <main>
      <Routes>
        <Route index element={<Index />} />
        <Route path="posts/:slug" element={<Post />} />
      </Routes>
    </main>
    <footer>Made with React</footer>
  </BrowserRouter>,
);
