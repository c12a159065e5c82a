// The first page arrives as HTML. This draws its charts and, under `arena view`, keeps it up to date.

const POLL_MILLISECONDS = 1000;

class Overview {
  constructor(main) {
    this.main = main;
    main.onclick = ({ target }) => {
      if (!target.closest("a") && getSelection().isCollapsed) target.closest(".rows tr")?.querySelector("a")?.click();
    };
  }

  /** The black boxes that can be opened, and the teams' colours. */
  contents() {
    const { keys, colours } = this.main.querySelector(".hero").dataset;
    return { keys: JSON.parse(keys), colours: new Map(JSON.parse(colours)) };
  }

  async drawCharts() {
    if (this.main.hidden || !this.main.querySelector(".chart")) return;
    await loadChartingLibrary();
    if (this.main.hidden) return;
    const axis = { gridcolor: themeColour("line"), zeroline: false, automargin: true, fixedrange: true };
    const layout = {
      font: { family: "system-ui, sans-serif", size: 12, color: themeColour("muted") },
      paper_bgcolor: "#0000",
      plot_bgcolor: "#0000",
      margin: { l: 8, r: 8, t: 8, b: 8 },
      showlegend: false,
      hovermode: "closest",
      dragmode: false,
      xaxis: axis,
      yaxis: { ...axis, ticklabelstandoff: 6 },
    };
    for (const chart of this.main.querySelectorAll(".chart")) {
      const figure = JSON.parse(chart.dataset.figure);
      await Plotly.newPlot(chart, figure.data, { ...figure.layout, template: { layout } }, { displayModeBar: false, responsive: true });
      chart.on("plotly_click", ({ points: [{ customdata }] }) => customdata && (location.hash = `match=${customdata}`));
      chart.dataset.drawn = "";
    }
  }

  async keepUpToDate(onChange) {
    const banner = document.getElementById("offline");
    for (let version = ""; ; await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS))) {
      try {
        const response = await fetch("overview", { headers: { "If-None-Match": version } });
        const content = await response.text();
        if (response.status >= 400) throw new Error(content);
        banner.hidden = true;
        if (response.status === 304) continue;
        version = response.headers.get("ETag");
        if (window.Plotly) this.main.querySelectorAll(".chart").forEach(Plotly.purge);
        this.main.innerHTML = content; // the server's template has escaped it
        onChange();
      } catch (error) {
        Object.assign(banner, { hidden: false, textContent: `This page is not being updated: ${error.message}` });
      }
    }
  }
}
