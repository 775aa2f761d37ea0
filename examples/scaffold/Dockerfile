FROM node:24-slim
WORKDIR /app
COPY package*.json ./
COPY vendor vendor
RUN npm ci --omit=dev --ignore-scripts
COPY . .
USER 1000
ENTRYPOINT ["node_modules/.bin/kubeloop"]
CMD ["run", "operator.ts"]
