// <picmesh-search>: a search box and its results, for any page that the server allows.
// Attributes: placeholder, button, more, filter (added to every query). Style it with ::part().
(() => {
  "use strict";
  const server = new URL(".", document.currentScript.src);

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { display: block; }
    [hidden] { display: none !important; }
    form { display: flex; gap: 0.5em; }
    input, button { font: inherit; padding: 0.4em 0.7em; }
    input { flex: 1; min-width: 0; }
    ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(10em, 1fr));
         gap: 1em; padding: 0; list-style: none; }
    a { color: inherit; text-decoration: none; }
    a:hover span { text-decoration: underline; }
    img { display: block; width: 100%; height: auto; aspect-ratio: 4 / 3; object-fit: scale-down;
          background: #8882; }
    span, small { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2;
                  overflow: hidden; margin-top: 0.3em; font-size: 0.85em; }
    small { opacity: 0.7; font-size: 0.75em; }
  `);

  // Only properties and text nodes are set, so a caption can never become markup.
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function card(hit) {
    const preview = new URL(`previews/${hit.id}`, server).href;
    const credit = [hit.creator, hit.rights].filter(Boolean).join(", ");
    const link = element(
      "a",
      { href: hit.pages[0] ?? preview, ariaLabel: hit.caption ?? "Picture" },
      element("img", { loading: "lazy", src: preview, alt: "", part: "picture" }),
      element("span", { part: "caption" }, hit.caption ?? ""),
      element("small", { part: "credit", hidden: !credit }, credit),
    );
    return element("li", { part: "hit" }, link);
  }

  class PicmeshSearch extends HTMLElement {
    #input;
    #status;
    #list;
    #more;
    #query = "";
    #next = null;
    #request = null;

    connectedCallback() {
      if (this.shadowRoot) return;
      const label = (name, usual) => this.getAttribute(name) ?? usual;
      const placeholder = label("placeholder", "Search pictures");
      this.#input = element("input", {
        type: "search", maxLength: 200, placeholder, ariaLabel: placeholder, part: "input",
      });
      this.#status = element("p", { role: "status", part: "status" });
      this.#list = element("ul", { part: "results" });
      this.#more = element("button", { hidden: true, part: "more" }, label("more", "More"));
      const button = element("button", { part: "button" }, label("button", "Search"));
      const form = element("form", { role: "search", part: "form" }, this.#input, button);

      form.addEventListener("submit", (event) => {
        event.preventDefault();
        // The filter goes first, where a quotation mark left open cannot swallow it.
        this.#query = `${label("filter", "")} ${this.#input.value}`.trim();
        this.#show(0);
      });
      this.#more.addEventListener("click", () => this.#show(this.#next));
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [sheet];
      root.append(form, this.#status, this.#list, this.#more);
    }

    async #show(cursor) {
      this.#request?.abort();
      const { signal } = (this.#request = new AbortController());
      const url = new URL(`search?${new URLSearchParams({ q: this.#query, cursor })}`, server);
      if (!cursor) {
        this.#list.replaceChildren();
        this.#more.hidden = true;
      }
      this.#status.textContent = "Searching…";
      try {
        const response = await fetch(url, { signal, credentials: "omit" });
        const answer = await response.json();
        if (response.ok) this.#add(answer);
        else this.#status.textContent = answer.detail;
      } catch {
        if (!signal.aborted) this.#status.textContent = "The search is not available just now.";
      }
    }

    // Weak matches come last. They are shown only when there is nothing better.
    #add({ hits, next }) {
      const good = hits.filter((hit) => !hit.weak);
      const nearest = !good.length && !this.#list.childElementCount;
      this.#list.append(...(nearest ? hits : good).map(card));
      this.#next = next;
      this.#more.hidden = !next || good.length < hits.length;
      const count = this.#list.childElementCount;
      if (!count) this.#status.textContent = "Nothing matches.";
      else if (nearest) this.#status.textContent = "Nothing matches well. These come nearest.";
      else this.#status.textContent = count === 1 ? "1 picture" : `${count} pictures`;
    }
  }

  if (!customElements.get("picmesh-search")) customElements.define("picmesh-search", PicmeshSearch);
})();
